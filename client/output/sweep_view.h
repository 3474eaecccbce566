#pragma once

#include <cstdio>
#include <span>
#include <string>

#include "client/output/table.h"
#include "reprise/v1/sweep.pb.h"

namespace reprise {

using Trials = google::protobuf::RepeatedPtrField<v1::Trial>;

// A run's state, or `paused`.
std::string TrialState(const v1::Trial& trial);

OutputTable PreviewTable(const v1::SweepPlan& plan, const Trials& trials);
OutputTable LeaderboardTable(const v1::Sweep& sweep, const Trials& trials);
OutputTable SweepTable(std::span<const v1::Sweep> sweeps);

// "64 trials, ranked by val/loss; 1 in 3 goes on at 1/9, then 1/3 of the way"
std::string DescribePlan(const v1::SweepPlan& plan);
// "sweep 3 running: 2 running, 40 queued, 22 paused"
std::string DescribeProgress(const v1::Sweep& sweep);

// A sweep as it goes: a leaderboard that is drawn over and over on a terminal, and elsewhere a line
// for each new leader. Once the sweep is at rest, the leaderboard goes to `lines`.
class SweepView {
 public:
  explicit SweepView(std::FILE* lines) : lines_(lines) {}

  void Show(const v1::GetSweepResponse& now);

 private:
  std::FILE* lines_;
  size_t drawn_lines_ = 0;
  int64_t leader_ = 0;
};

}  // namespace reprise
