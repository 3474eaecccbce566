#pragma once

#include <string>
#include <vector>

#include "core/data/order.h"
#include "core/schedule/schedule.h"
#include "core/train/state.h"
#include "core/train/trainer.h"

namespace reprise {

// Makes a run's updates, and reports their metrics. It keeps nothing that a resume would need.
class Stepper {
 public:
  Stepper(const v1::JobSpec& spec, const Dataset& data, TrainingState& state, Observer& observer);

  int64_t steps_per_epoch() const { return steps_per_epoch_; }

  // Takes the next step, and returns its loss.
  double Step();
  // Reports the averages of the epoch that has just ended.
  void EndEpoch();
  // Lets the schedules react to the evaluation that has just been judged.
  void AfterEvaluation();

 private:
  struct Hits {
    int64_t met = 0;
    int64_t total = 0;
  };

  void ApplyFreezing(int64_t epoch);
  // Runs the step's batches forward and backward. Returns the loss.
  double GatherGradients(int64_t step);
  void Report(int series, const std::string& name, double value, int64_t weight);

  const v1::JobSpec& spec_;
  const Dataset& data_;
  TrainingState& state_;
  Observer& observer_;
  BatchOrder order_;
  int64_t steps_per_epoch_;
  std::vector<Schedule> schedules_;
  std::vector<std::string> rate_names_;
  std::vector<std::string> accuracy_names_;
  int64_t frozen_for_epoch_ = -1;
  // Of the current step.
  int64_t rows_ = 0;
  std::vector<Hits> hits_;
  std::vector<double> rates_;
};

}  // namespace reprise
