#include "core/train/clock.h"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>

namespace reprise {

double RunClock::Tick() {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  clock_.set_seconds(before_ + elapsed.count());
  return clock_.seconds();
}

void RunClock::EndEpoch(bool first, int64_t step, Observer& observer) {
  const double seconds = Tick() - clock_.epoch_start();
  clock_.set_epoch_start(clock_.seconds());
  observer.OnMetric("system/epoch_seconds", step, seconds);
  if (first) return;
  clock_.set_epochs(clock_.epochs() + 1);
  clock_.set_epoch_sum(clock_.epoch_sum() + seconds);
  clock_.set_epoch_squares(clock_.epoch_squares() + seconds * seconds);
}

void RunClock::EndRun(int64_t step, Observer& observer) const {
  if (rusage usage{}; getrusage(RUSAGE_SELF, &usage) == 0) {
    observer.OnMetric("system/peak_memory_mb", step, static_cast<double>(usage.ru_maxrss) / 1024);
  }
  if (clock_.epochs() == 0) return;
  const auto count = static_cast<double>(clock_.epochs());
  const double mean = clock_.epoch_sum() / count;
  observer.OnMetric("system/epoch_seconds_mean", step, mean);
  observer.OnMetric("system/epoch_seconds_deviation", step,
                    std::sqrt(std::max(0.0, clock_.epoch_squares() / count - mean * mean)));
}

}  // namespace reprise
