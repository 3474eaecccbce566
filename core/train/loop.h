#pragma once

#include "core/train/clock.h"
#include "core/train/stepper.h"

namespace reprise {

// The one training loop. A step is an update, then its evaluation and stopping decision, then its
// snapshot.
class TrainingLoop {
 public:
  // `best` is the snapshot that the state's progress names as best, if it names one.
  TrainingLoop(const v1::JobSpec& spec, const Dataset& data, TrainingState& state,
               Observer& observer, std::string best, const v1::TrainingClock& clock);

  int64_t steps_per_epoch() const { return stepper_.steps_per_epoch(); }
  int64_t total_steps() const { return total_steps_; }

  Outcome Run();

 private:
  // Returns whether to go on.
  bool Advance();
  // Returns why the run should end here, or nothing.
  std::string Validate();
  void Test(const Model& model);
  void Finish(const std::string& reason);
  void ReportSamples();
  Snapshot Capture();
  void Store();
  Error Diverged(std::string_view what) const;

  const v1::JobSpec& spec_;
  const Dataset& data_;
  TrainingState& state_;
  Observer& observer_;
  Stepper stepper_;
  RunClock clock_;
  int64_t total_steps_;
  Snapshot best_;
  bool best_is_stored_ = true;
  double stored_at_seconds_;
};

}  // namespace reprise
