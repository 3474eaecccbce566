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
#include "server/queue/survey.h"
#include "server/runs/attempts.h"

namespace reprise {

// Starts and preempts workers as the policy decides, and records how each one ends. The queue
// itself is the store's `queued` runs. Thread-safe.
class Dispatcher {
 public:
  struct Options {
    Capacity capacity;
    // A worker that reports nothing for this long has hung.
    std::chrono::duration<double> stall_timeout{1800};
  };

  // Ends the attempts that an earlier server left. Starts nothing until Wake.
  Dispatcher(Store& store, Launcher& launcher, Options options);
  ~Dispatcher() { Drain(); }

  // Call when a run has joined or left the queue, or its place may have changed.
  void Wake();
  // Asks a run's worker to stop, or kills it.
  void Interrupt(int64_t run_id, bool now);
  // Whether this is the token of a worker that was launched and has not ended.
  bool HasWorker(std::string_view token);
  // Call for each call from a worker. One that has waited in a cluster's queue begins its attempt.
  void NoteArrival(const std::string& token);
  // Call for each message from a worker, and once its stream has closed.
  void NoteProgress(const std::string& token);
  void NoteDisconnect(const std::string& token);
  // Starts nothing more, and returns once every running job has stored a snapshot and is queued.
  void Drain();

  const Capacity& capacity() const { return options_.capacity; }
  v1::ListQueueResponse List(const v1::ListQueueRequest& request);

 private:
  using Clock = std::chrono::steady_clock;

  struct Job {
    int64_t run_id() const { return claim.turn.run_id; }

    Claim claim;
    // Its worker has yet to call from a cluster. Till then the run is queued, and has no attempt.
    bool pending = false;
    std::string wait_reason;
    int64_t preempted_by = 0;
    Clock::time_point last_heard = Clock::now();
    std::optional<AttemptEnd> kill_reason;
    std::optional<AttemptEnd> end;
    std::unique_ptr<WorkerProcess> process;
  };

  void Loop();
  void RecordExits();
  void RecordExit(const std::string& token, int64_t run_id, bool pending, const AttemptEnd& end);
  void TendPending();
  // Withdraws a pending job whose run has left the queue since, and returns whether it is gone.
  bool WithdrawIfStale(Job& job);
  // By way of a snapshot, unless it is pending.
  static void AskToEnd(Job& job, const std::string& why);
  void KillStalled();
  std::vector<Grant> Grants() const;
  Capacity CapacityNow() const;
  // Returns whether runs wait for room on the disk.
  bool FollowPolicy();
  void Preempt(int64_t run_id, int64_t by_id);
  void Start(const Claim& claim);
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
