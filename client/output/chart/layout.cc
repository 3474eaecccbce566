#include "client/output/chart/layout.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "client/output/format.h"
#include "common/text/printable.h"
#include "core/base/error.h"

namespace reprise {
namespace {

// The range of the values that it has been shown. Its arithmetic is wider than theirs, so that no
// difference overflows.
class Axis {
 public:
  explicit Axis(bool log_scale = false) : log_scale_(log_scale) {}

  void Include(double value) {
    if (!std::isfinite(value) || (log_scale_ && value <= 0)) return;
    low_ = std::min<long double>(low_, value);
    high_ = std::max<long double>(high_, value);
  }

  bool empty() const { return low_ > high_; }

  // From 0 to 1. What a logarithmic axis cannot show lies at 0.
  double Place(long double value) const {
    if (empty() || (log_scale_ && value <= 0)) return 0;
    if (low_ == high_) return 0.5;
    const long double share = log_scale_ ? std::log(value / low_) / std::log(high_ / low_)
                                         : (value - low_) / (high_ - low_);
    return std::clamp(static_cast<double>(share), 0.0, 1.0);
  }

  // At round values, which for steps are whole.
  std::vector<ChartLayout::Tick> Ticks(int wanted, bool whole) const {
    std::vector<ChartLayout::Tick> ticks;
    if (empty()) return ticks;
    for (const long double value :
         log_scale_&& high_ > 10 * low_ ? Powers(wanted) : Multiples(wanted, whole)) {
      if (value < low_ - std::abs(low_) * 1e-15L || value > high_ + std::abs(high_) * 1e-15L)
        continue;
      const auto shown = static_cast<double>(value);
      ticks.push_back(
          {Place(value), whole ? fmt::format("{:.0f}", shown) : fmt::format("{:.10g}", shown)});
    }
    return ticks;
  }

 private:
  std::vector<long double> Multiples(int wanted, bool whole) const {
    if (high_ - low_ <= std::abs(high_) * 1e-12L) return {low_};
    const long double least = std::max((high_ - low_) / wanted, whole ? 1.0L : 0.0L);
    const long double power = std::pow(10.0L, std::floor(std::log10(least)));
    long double gap = 10 * power;
    for (const int factor : {5, 2, 1}) {
      if (factor * power >= least) gap = factor * power;
    }
    std::vector<long double> values;
    for (int i = 0; i <= wanted + 1; ++i) values.push_back((std::floor(low_ / gap) + i) * gap);
    return values;
  }

  std::vector<long double> Powers(int wanted) const {
    const auto first = static_cast<int>(std::floor(std::log10(low_)));
    const auto last = static_cast<int>(std::ceil(std::log10(high_)));
    std::vector<long double> values;
    for (int exponent = first; exponent <= last; exponent += (last - first) / wanted + 1) {
      for (const int factor : {1, 2, 5}) {
        if (factor == 1 || 2 * (last - first) <= wanted)
          values.push_back(factor * std::pow(10.0L, exponent));
      }
    }
    return values;
  }

  bool log_scale_;
  long double low_ = INFINITY;
  long double high_ = -INFINITY;
};

double MiddleStep(const v1::ReadCurveResponse& buckets, int i) {
  return std::midpoint(static_cast<double>(buckets.first_steps(i)),
                       static_cast<double>(buckets.last_steps(i)));
}

ChartLayout::Trace TraceOf(const v1::ReadCurveResponse& buckets, const Axis& x, const Axis& y,
                           double smoothing) {
  ChartLayout::Trace trace;
  long double sum = 0;
  long double weight = 0;  // Dividing by it keeps the first points from leaning towards 0.
  bool broken = true;
  for (int i = 0; i < buckets.counts_size(); ++i) {
    const double at = x.Place(MiddleStep(buckets, i));
    if (buckets.non_finite(i) > 0) trace.non_finite.push_back(at);
    if (buckets.non_finite(i) == buckets.counts(i)) {
      broken = true;
      continue;
    }
    if (std::exchange(broken, false)) trace.stretches.emplace_back();
    sum = smoothing * sum + buckets.mean(i);
    weight = smoothing * weight + 1;
    trace.stretches.back().push_back(
        {at, y.Place(sum / weight), y.Place(buckets.min(i)), y.Place(buckets.max(i))});
  }
  for (const int64_t step : buckets.resume_steps()) trace.resumes.push_back(x.Place(step));
  return trace;
}

std::string LabelOf(const Curve& curve, bool with_metric, bool log_scale) {
  constexpr size_t kLongestName = 40;
  const v1::ReadCurveResponse& buckets = curve.buckets;
  std::string label =
      fmt::format("{} {}", curve.run_id, Shortened(Printable(curve.run_name), kLongestName));
  if (with_metric) label += "  " + Shortened(Printable(curve.metric), kLongestName);
  if (curve.numbered) label += "  (in the order of logging)";
  if (const int64_t count = std::reduce(buckets.non_finite().begin(), buckets.non_finite().end());
      count > 0) {
    label += fmt::format("  (× {} not finite)", FormatCount(count));
  }
  if (log_scale && std::ranges::any_of(buckets.min(), [](double value) { return value <= 0; })) {
    label += "  (values ≤ 0 lie on the axis)";
  }
  return label;
}

}  // namespace

ChartLayout LayOut(const Chart& chart, int x_ticks, int y_ticks) {
  Axis x;
  Axis y(chart.log_scale);
  std::set<std::string> metrics;
  for (const Curve& curve : chart.curves) {
    metrics.insert(Printable(curve.metric));
    const v1::ReadCurveResponse& buckets = curve.buckets;
    for (int i = 0; i < buckets.counts_size(); ++i) {
      for (const int64_t step : {buckets.first_steps(i), buckets.last_steps(i)})
        x.Include(static_cast<double>(step));
      for (const double value : {buckets.min(i), buckets.max(i)}) y.Include(value);
    }
  }
  if (x.empty()) throw Error(Code::kNotFound, "there are no points to draw at those steps");
  ChartLayout layout{.title = fmt::format("{}", fmt::join(metrics, ", ")),
                     .x_ticks = x.Ticks(x_ticks, /*whole=*/true),
                     .y_ticks = y.Ticks(y_ticks, /*whole=*/false)};
  if (chart.log_scale) layout.title += ", log scale";
  if (chart.smoothing > 0) layout.title += fmt::format(", smoothed by {}", chart.smoothing);
  for (const Curve& curve : chart.curves) {
    layout.traces.push_back(TraceOf(curve.buckets, x, y, chart.smoothing));
    layout.traces.back().label = LabelOf(curve, metrics.size() > 1, chart.log_scale);
  }
  return layout;
}

}  // namespace reprise
