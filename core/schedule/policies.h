#pragma once

#include <cstdint>

#include "reprise/v1/optimizer.pb.h"
#include "reprise/v1/snapshot.pb.h"

namespace reprise {

// Where a policy stands.
struct PolicyInput {
  int64_t i;        // The step from 1, or the finished epochs.
  int64_t first;    // The first value of i: 1 or 0.
  int64_t skipped;  // What a restarted segment took off i.
  int64_t steps_per_epoch;
  double lr;
};

// m(i), for any policy but `composite`.
double Multiplier(const v1::Schedule& policy, const PolicyInput& at,
                  const v1::ScheduleState& state);

// Lets a policy react to an evaluation. `stale` counts evaluations since the best.
void Adapt(const v1::Schedule& policy, const PolicyInput& at, int64_t stale,
           v1::ScheduleState& state);

}  // namespace reprise
