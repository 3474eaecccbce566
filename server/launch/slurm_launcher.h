#pragma once

#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <list>
#include <mutex>
#include <thread>

#include "server/launch/launcher.h"
#include "server/launch/slurm.h"

namespace reprise {

// Starts each worker as a Slurm job. One thread runs all of Slurm's commands, so nobody waits for
// them, and one squeue serves all jobs. Any job of this store that it does not know, such as one
// that an earlier server left, it cancels.
class SlurmLauncher : public Launcher {
 public:
  SlurmLauncher(std::filesystem::path program, const SlurmOptions& options,
                const std::string& store_name);
  ~SlurmLauncher() override;

  // The way from a node to the server.
  struct Route {
    std::string address;
    std::string token_suffix;
    double contact_seconds = 0;
  };
  // Nothing is submitted before this.
  void Start(Route route);

  bool HasQueue() const override { return true; }
  std::unique_ptr<WorkerProcess> Launch(const LaunchRequest& request,
                                        std::function<void(WorkerExit)> on_exit) override;

 private:
  using Clock = std::chrono::steady_clock;
  struct Job;
  class Handle;
  using Jobs = std::vector<std::shared_ptr<Job>>;

  void Loop();
  Clock::time_point NextTurn() const;
  Clock::time_point NextPoll() const;
  void CancelUnwanted();
  void SignalStopping();
  void Poll();
  void GiveUpLost();
  void SubmitNext();

  Jobs Select(bool (*wanted)(const Job&));
  void Finish(const std::shared_ptr<Job>& job, const WorkerExit& exit);
  // Runs a command, and returns whether Slurm took it.
  bool Try(const char* action, const std::function<void()>& command);

  const std::filesystem::path program_;
  const Slurm slurm_;
  const Clock::duration poll_interval_;

  // The thread's alone.
  Route route_;
  Clock::time_point last_poll_;
  Clock::time_point next_submit_;
  bool may_have_orphans_ = true;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool woken_ = false;
  bool closing_ = false;
  std::list<std::shared_ptr<Job>> jobs_;  // In the order of their launch.
  std::string refusal_;                   // Why the last sbatch failed, if it may pass.
  std::thread thread_;
};

}  // namespace reprise
