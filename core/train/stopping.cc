#include "core/train/stopping.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/spec/metric_names.h"

namespace reprise {

std::string JudgeEvaluation(const v1::TrainSpec& train, v1::Progress& progress) {
  const double value =
      std::ranges::find(progress.figures(), train.monitor(), &v1::Figure::name)->value();
  const double sign = HigherIsBetter(train.monitor()) ? 1 : -1;
  if (std::isfinite(value) &&
      (progress.best_step() == 0 || sign * value > sign * progress.best_value())) {
    progress.set_best_step(progress.step());
    progress.set_best_value(value);
    progress.set_stale_evaluations(0);
  } else {
    progress.set_stale_evaluations(progress.stale_evaluations() + 1);
  }

  if (train.has_goal() && sign * value >= sign * train.goal()) {
    return fmt::format("{} reached its goal of {}", train.monitor(), train.goal());
  }
  if (train.has_early_stopping() &&
      progress.stale_evaluations() > train.early_stopping().patience()) {
    return fmt::format("stopped early: no gain in {} for {} evaluations", train.monitor(),
                       progress.stale_evaluations());
  }
  return "";
}

}  // namespace reprise
