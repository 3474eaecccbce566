#include "tests/core/support/recorder.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "core/snapshot/contents.h"

namespace reprise::test {

Outcome Recorder::Run(int64_t stop_at) {
  stop_at_ = stop_at;
  if (!snapshots.empty()) {
    job.resume = latest();
    if (latest().summary.has_best_step()) job.best = best().bytes;
  }
  return Train(job, *this);
}

void Recorder::OnMetric(std::string_view name, int64_t step, double value) {
  step_ = step;
  if (name.starts_with("system/")) {
    system[std::string(name)] = value;
  } else {
    EXPECT_TRUE(metrics[std::string(name)].emplace(step, value).second) << name << " at " << step;
  }
}

void Recorder::OnSnapshots(std::vector<Snapshot> stored) {
  for (Snapshot& snapshot : stored) snapshots[snapshot.summary.step()] = std::move(snapshot);
}

std::string Recorder::Weights(const Snapshot& snapshot, const std::string& name) {
  const SnapshotContents contents = ParseSnapshot(snapshot.bytes);
  const auto view = std::ranges::find(contents.model, name, &TensorView::name);
  if (view == contents.model.end()) throw std::out_of_range(name);
  return std::string(view->bytes);
}

Recorder Trained(v1::JobSpec spec) {
  Recorder run(std::move(spec));
  EXPECT_TRUE(run.Run().finished);
  return run;
}

}  // namespace reprise::test
