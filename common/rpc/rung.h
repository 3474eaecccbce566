#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "core/spec/resolve.h"
#include "reprise/v1/run.pb.h"

namespace reprise {

// The step at which a trial pauses, which is one that evaluates anyway. Nothing where the trial
// ends first.
inline std::optional<int64_t> PauseStep(const v1::Rung& rung, const v1::TrainSpec& train,
                                        int64_t steps_per_epoch) {
  const int64_t total = TotalSteps(train, steps_per_epoch);
  const int64_t interval = train.has_evaluate_every() ? train.evaluate_every() : steps_per_epoch;
  if (!rung.has_number() || interval == 0) return std::nullopt;
  const double nearest = rung.share() * static_cast<double>(total) / static_cast<double>(interval);
  const int64_t evaluations = std::max<int64_t>(rung.number(), std::llround(nearest));
  return evaluations <= (total - 1) / interval ? std::optional(evaluations * interval)
                                               : std::nullopt;
}

}  // namespace reprise
