#pragma once

#include <cstdint>
#include <vector>

#include "reprise/v1/optimizer.pb.h"
#include "reprise/v1/snapshot.pb.h"

namespace reprise {

// The optimizer's groups with what they inherit filled in, then one for all other parameters.
std::vector<v1::ParameterGroup> EffectiveGroups(const v1::OptimizerSpec& optimizer);

// The learning rate as a function of the step. What little state a policy has is passed in.
class Schedule {
 public:
  Schedule(v1::Schedule spec, double lr, int64_t steps_per_epoch);

  // Steps count from 1.
  double Rate(int64_t step, const v1::ScheduleState& state) const;

  // Takes in the evaluation that followed this step. `stale` counts evaluations since the best.
  void OnEvaluation(int64_t step, int64_t stale, v1::ScheduleState& state) const;

 private:
  struct Place;
  Place PlaceOf(int64_t step) const;

  v1::Schedule spec_;
  double lr_;
  int64_t steps_per_epoch_;
};

}  // namespace reprise
