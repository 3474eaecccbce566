#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/train/trainer.h"

namespace reprise::test {

// Keeps what a run produces, across its starts, as a store would.
class Recorder : public Observer {
 public:
  explicit Recorder(v1::JobSpec spec) : job{.spec = std::move(spec)} {}

  // Trains on from the latest snapshot, to the end or until it has taken the step `stop_at`.
  Outcome Run(int64_t stop_at = 0);

  const Snapshot& latest() const { return snapshots.rbegin()->second; }
  const Snapshot& best() const { return snapshots.at(latest().summary.best_step()); }
  double Last(const std::string& metric) const { return metrics.at(metric).rbegin()->second; }
  // The bytes of a tensor in a snapshot.
  static std::string Weights(const Snapshot& snapshot, const std::string& name);

  Job job;
  v1::TrainingPlan plan;
  // By name and step, leaving out `system/`. A repeated point fails the test.
  std::map<std::string, std::map<int64_t, double>> metrics;
  std::map<std::string, double> system;
  std::map<int64_t, std::string> reports;
  std::map<int64_t, Snapshot> snapshots;
  std::string log;

 private:
  void OnStart(const v1::TrainingPlan& started) override { plan = started; }
  void OnMetric(std::string_view name, int64_t step, double value) override;
  void OnLog(std::string_view line) override { log.append(line).push_back('\n'); }
  void OnReport(int64_t step, std::string_view text) override { reports[step] = text; }
  void OnSnapshots(std::vector<Snapshot> stored) override;
  bool StopRequested() override { return step_ == stop_at_; }

  int64_t step_ = 0;
  int64_t stop_at_ = 0;
};

// A finished run of the spec.
Recorder Trained(v1::JobSpec spec);

}  // namespace reprise::test
