#include "client/api/drawn_curve.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace reprise {
namespace {

struct ValueBucket {
  void Add(double value) {
    ++count;
    if (!std::isfinite(value)) return;
    ++finite;
    min = std::fmin(min, value);
    max = std::fmax(max, value);
    sum += value;
  }

  int64_t count = 0;
  int64_t finite = 0;
  double min = NAN;
  double max = NAN;
  long double sum = 0;  // Wider, so that it cannot overflow.
};

bool HasSteps(const v1::ReadCurveResponse& curve) {
  return !curve.counts().empty() &&
         (curve.first_steps(0) != 0 || *curve.last_steps().rbegin() != 0);
}

v1::ReadCurveResponse ReadNumbered(Client& client, const v1::ReadCurveRequest& request,
                                   int64_t points) {
  const int64_t first = std::max<int64_t>(request.min_step(), 0);
  const int64_t last = std::min(request.has_max_step() ? request.max_step() : points, points - 1);
  if (first > last) return {};
  const int64_t width = (last - first) / request.buckets() + 1;
  std::vector<ValueBucket> buckets((last - first) / width + 1);
  v1::ReadMetricsRequest read;
  read.set_run(request.run());
  read.add_names(request.metric());
  read.set_limit(last + 1);
  int64_t place = 0;
  client.ReadMetrics(read, [&](const v1::Series& series) {
    for (const double value : series.values()) {
      if (place >= first) buckets.at((place - first) / width).Add(value);
      ++place;
    }
  });

  v1::ReadCurveResponse curve;
  int64_t start = first;
  for (const ValueBucket& bucket : buckets) {
    curve.add_first_steps(start);
    start += bucket.count;
    curve.add_last_steps(start - 1);
    curve.add_counts(bucket.count);
    curve.add_non_finite(bucket.count - bucket.finite);
    curve.add_min(bucket.min);
    curve.add_max(bucket.max);
    curve.add_mean(static_cast<double>(bucket.sum / bucket.finite));
  }
  return curve;
}

}  // namespace

DrawnCurve ReadDrawnCurve(Client& client, const v1::ReadCurveRequest& request) {
  DrawnCurve asked{.buckets = client.ReadCurve(request)};
  if (HasSteps(asked.buckets)) return asked;
  // It may have some outside the range.
  v1::ReadCurveRequest unbounded = request;
  unbounded.clear_min_step();
  unbounded.clear_max_step();
  const bool bounded = request.has_min_step() || request.has_max_step();
  const v1::ReadCurveResponse whole = bounded ? client.ReadCurve(unbounded) : asked.buckets;
  if (HasSteps(whole) || whole.counts().empty() || whole.counts(0) == 1) return asked;
  return {.buckets = ReadNumbered(client, request, whole.counts(0)), .numbered = true};
}

}  // namespace reprise
