#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "server/launch/launcher.h"
#include "server/runs/attempts.h"
#include "server/store/run_table.h"

namespace reprise {

// Starts a worker for each run that the policy admits, and records how each worker ends. The queue
// itself is the store's `queued` runs. Thread-safe.
class Dispatcher {
 public:
  struct Options {
    int cores = 1;
    // A worker that reports nothing for this long has hung.
    std::chrono::duration<double> stall_timeout{1800};
  };

  // Ends the attempts that an earlier server left. Starts nothing until Wake.
  Dispatcher(Store& store, Launcher& launcher, Options options);
  ~Dispatcher() { Drain(); }

  // Call when a run has joined or left the queue.
  void Wake();
  // Asks a run's worker to stop, or kills it.
  void Interrupt(int64_t run_id, bool now);
  // Call for each message from a worker.
  void NoteProgress(const std::string& token);
  // Starts nothing more, and returns once every running job has stored a snapshot and is queued.
  void Drain();

  int cores() const { return options_.cores; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Job {
    QueuedRun run;
    Clock::time_point last_heard = Clock::now();
    std::optional<AttemptEnd> kill_reason;
    std::optional<AttemptEnd> end;
    std::unique_ptr<WorkerProcess> process;
  };

  void Loop();
  void RecordExits();
  void KillStalled();
  void StartAdmitted();
  void Start(const QueuedRun& run);
  void OnExit(const std::string& token, const WorkerExit& exit);

  Store& store_;
  Launcher& launcher_;
  const Options options_;

  std::mutex mutex_;
  std::condition_variable wake_;
  bool woken_ = false;
  std::optional<Clock::time_point> drain_deadline_;
  std::map<std::string, Job> jobs_;  // By token.
  std::thread thread_;
};

}  // namespace reprise
