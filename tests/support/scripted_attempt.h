#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/runs/attempts.h"
#include "server/runs/recorder.h"

namespace reprise {

// Submits kSpiralsSpec straight to a store.
int64_t SubmitSpirals(Store& store, const std::vector<std::string>& overrides = {});

// Bytes that do not repeat, and so share no chunk with those of another seed.
std::string NoiseBytes(size_t size, uint64_t seed);

// Flips one byte in the last chunk of a run's snapshot, as a failing disk would.
void DamageSnapshot(Connection& db, int64_t run_id, int64_t step);

// Plays a worker's part against the server's own code, for histories that training cannot be made
// to produce on cue.
class ScriptedAttempt {
 public:
  // Begins the queued run's next attempt, from wherever the server decides.
  ScriptedAttempt(Store& store, int64_t run_id);

  const std::string& token() const { return token_; }
  const Work& work() const { return work_; }
  int64_t start_step() const { return work_.assignment.training().resume().step(); }
  int64_t step() const { return step_; }

  void Start(const std::string& platform = "here");
  // Logs one value a step, from the step after the last.
  void Log(const std::vector<double>& values, const std::string& name = "loss");
  void Report(const std::string& text);
  // Stores a snapshot of the last step. Its bytes default to a text that names the step, and its
  // figures are the last values logged.
  void Snapshot(int64_t best_step = 0, const std::string& bytes = "");
  void End(AttemptEnd::Kind kind) { EndAttempt(store_, token_, {kind, "as scripted"}); }

 private:
  Store& store_;
  std::string token_;
  Work work_;
  Recorder recorder_;
  int64_t step_;
  std::map<std::string, double> figures_;
};

}  // namespace reprise
