#include <algorithm>
#include <cmath>
#include <limits>

#include "server/query/answers.h"
#include "server/store/event_table.h"
#include "server/store/metric_table.h"
#include "server/store/run_table.h"

namespace reprise {
namespace {

// With both ends. It is empty until it has been widened.
struct StepRange {
  void Widen(int64_t lowest, int64_t highest) {
    first = std::min(first, lowest);
    last = std::max(last, highest);
  }
  bool Holds(int64_t step) const { return first <= step && step <= last; }

  int64_t first = std::numeric_limits<int64_t>::max();
  int64_t last = std::numeric_limits<int64_t>::min();
};

// Any two steps have one, though it may not fit a signed number.
uint64_t Distance(int64_t from, int64_t to) {
  return static_cast<uint64_t>(to) - static_cast<uint64_t>(from);
}

// The steps of a block that are in a range and not superseded.
StepRange VisibleSteps(const BlockInfo& block, const Lineage& lineage, StepRange within) {
  const auto last = lineage.LastStep(block.attempt);
  if (!last) return {};
  return {std::max(block.min_step, within.first), std::min({block.max_step, *last, within.last})};
}

// Equal stretches of a range of steps.
class Buckets {
 public:
  Buckets(StepRange range, int count)
      : first_(range.first),
        width_(std::min(Distance(range.first, range.last) / count, kWidest - 1) + 1),
        buckets_(count) {}

  // A block about as narrow as a bucket counts by its summary, unread. So a curve reads at most
  // half a block a bucket, however long the series.
  void Add(Connection& db, const BlockInfo& block, StepRange visible) {
    const bool whole = visible.first == block.min_step && visible.last == block.max_step;
    if (whole && Distance(block.min_step, block.max_step) / 2 < width_ - 1) {
      Bucket& bucket = At(block.min_step);
      bucket.steps.Widen(block.min_step, block.max_step);
      bucket.values.Add(block.values);
      return;
    }
    for (const Point& point : LoadBlockData(db, block.data_id)) {
      if (!visible.Holds(point.step)) continue;
      Bucket& bucket = At(point.step);
      bucket.steps.Widen(point.step, point.step);
      bucket.values.Add(point.value);
    }
  }

  void WriteTo(v1::ReadCurveResponse& curve) const {
    for (const auto& [steps, values] : buckets_) {
      if (values.count == 0) continue;
      const double min = values.min.value_or(NAN);
      const double max = values.max.value_or(NAN);
      const double mean = values.sum / static_cast<double>(values.count - values.non_finite);
      curve.add_first_steps(steps.first);
      curve.add_last_steps(steps.last);
      curve.add_counts(values.count);
      curve.add_non_finite(values.non_finite);
      curve.add_min(min);
      curve.add_max(max);
      // The sum may have been rounded, or have overflowed.
      curve.add_mean(std::fmin(std::fmax(mean, min), max));
    }
  }

 private:
  static constexpr uint64_t kWidest = std::numeric_limits<uint64_t>::max();

  struct Bucket {
    StepRange steps;
    ValueSummary values;
  };

  Bucket& At(int64_t step) {
    return buckets_[std::min(Distance(first_, step) / width_, buckets_.size() - 1)];
  }

  int64_t first_;
  uint64_t width_;
  std::vector<Bucket> buckets_;
};

}  // namespace

v1::ReadCurveResponse ReadCurve(Connection& db, const v1::ReadCurveRequest& request) {
  constexpr int kMostBuckets = 2000;
  constexpr int kMostResumes = 1000;
  if (request.buckets() < 1 || request.buckets() > kMostBuckets)
    throw Invalid("a curve has 1 to {} buckets", kMostBuckets);
  const StepRange asked{
      request.has_min_step() ? request.min_step() : std::numeric_limits<int64_t>::min(),
      request.has_max_step() ? request.max_step() : std::numeric_limits<int64_t>::max()};
  if (asked.first > asked.last) throw Invalid("the range of steps ends before it begins");
  const int64_t run_id = FindRun(db, request.run());
  const Lineage lineage(db, run_id);
  const SeriesInfo series = FindSeries(LoadSeries(db, run_id), run_id, request.metric());

  std::vector<std::pair<BlockInfo, StepRange>> blocks;
  StepRange range;
  for (const BlockInfo& block : ListBlocks(db, run_id, series.name_id)) {
    const StepRange visible = VisibleSteps(block, lineage, asked);
    if (visible.first > visible.last) continue;
    range.Widen(visible.first, visible.last);
    blocks.emplace_back(block, visible);
  }
  Buckets buckets(range, request.buckets());
  for (const auto& [block, visible] : blocks) buckets.Add(db, block, visible);

  v1::ReadCurveResponse curve;
  buckets.WriteTo(curve);
  std::vector<int64_t> resumes;
  std::ranges::copy_if(lineage.ResumeSteps(), std::back_inserter(resumes),
                       [&](int64_t step) { return asked.Holds(step); });
  curve.mutable_resume_steps()->Add(
      resumes.end() - std::min<int64_t>(std::ssize(resumes), kMostResumes), resumes.end());
  curve.set_cursor(JournalLength(db, run_id));
  return curve;
}

}  // namespace reprise
