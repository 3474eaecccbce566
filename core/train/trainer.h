#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reprise/v1/snapshot.pb.h"
#include "reprise/v1/spec.pb.h"
#include "reprise/v1/training.pb.h"

namespace reprise {

// All that a run needs to go on from a step.
struct Snapshot {
  v1::SnapshotSummary summary;
  // A safetensors file. Equal runs give equal bytes at a step. After the header, weights come
  // first and keep their offsets, so equal layers give equal chunks.
  std::string bytes;
};

// One start of a run.
struct Job {
  v1::JobSpec spec;  // From Resolve.

  // The snapshot to continue from, and the bytes of the best one that it names, where that is
  // another. Without the best, the run forgets it and says so.
  std::optional<Snapshot> resume;
  std::string best;
  // Set where `resume` was taken by another run (`fork --keep-state`): the data and the optimizer
  // may differ, and whatever ended that run does not end this one.
  bool resume_is_inherited = false;
  // How many times the run has been extended after it finished. A snapshot taken under a lower
  // count is no longer final, and its patience starts again.
  int64_t extensions = 0;

  // Read only at step 0. For a fork, the parent's snapshot, which gives weights and preprocessing.
  std::string parent;
  // Read only at step 0. The snapshot for each entry of `model.transfer`; empty for a file's.
  std::vector<std::string> transfers;
  // Read only at step 0. The bytes of `model.exported`. Where they are empty, a fork takes its
  // parent's program, and any other run reads the file.
  std::string program;
};

// Receives what a run produces, in order, on the thread that called Train. Everything about a step
// comes before that step's snapshot. An exception from any method ends the run.
class Observer {
 public:
  virtual ~Observer() = default;

  // What was fitted, and a line for each layer.
  virtual void OnBuilt(const v1::Preprocessing& /*fitted*/,
                       const std::vector<std::string>& /*outline*/) {}
  virtual void OnStart(const v1::TrainingPlan& plan) = 0;
  // Called several times a step, and a step may take 20 µs. `system/` series hold doubles; `lr`
  // does too, and most others are exact in a float.
  virtual void OnMetric(std::string_view name, int64_t step, double value) = 0;
  // A line for the run's log, in valid UTF-8. It belongs to no step and is never superseded.
  virtual void OnLog(std::string_view line) = 0;
  // A language model's samples. Like a metric, it is superseded by a resume from an earlier step.
  virtual void OnReport(int64_t step, std::string_view text) = 0;
  // To be stored in one commit, in order of step: a best that is not stored yet, then the latest.
  virtual void OnSnapshots(std::vector<Snapshot> snapshots) = 0;
  // Asked after each step. True makes the run take a snapshot and return.
  virtual bool StopRequested() = 0;
};

struct Outcome {
  bool finished = false;  // False where it was asked to stop.
  std::string reason;     // Why it finished, for people.
};

// Trains to the end or to a stop. Throws Error for what a retry would not mend: faulty data, shapes
// that do not fit, changed files, a loss that is not finite.
Outcome Train(const Job& job, Observer& observer);

}  // namespace reprise
