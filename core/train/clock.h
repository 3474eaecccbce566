#pragma once

#include <chrono>

#include "core/train/trainer.h"

namespace reprise {

// A run's training time across its starts, reported under `system/`.
class RunClock {
 public:
  explicit RunClock(v1::TrainingClock before)
      : clock_(std::move(before)), before_(clock_.seconds()) {}

  // Reads the time, and returns the seconds so far.
  double Tick();
  void EndEpoch(bool first, int64_t step, Observer& observer);
  // Reports this start's peak memory, and the epochs' mean time and its deviation. The first epoch,
  // which warms up, is left out.
  void EndRun(int64_t step, Observer& observer) const;

  const v1::TrainingClock& reading() const { return clock_; }

 private:
  v1::TrainingClock clock_;
  double before_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace reprise
