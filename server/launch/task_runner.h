#pragma once

#include <absl/functional/function_ref.h>

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <semaphore>
#include <string>

#include "server/launch/launcher.h"
#include "server/launch/work.h"

namespace reprise {

// One short piece of work, between the call that waits for it and its worker's calls.
class Task {
 public:
  explicit Task(Work work) : work_(std::move(work)) {}

  const Work& work() const { return work_; }
  // Waits until the output before this one has been taken, so that memory stays bounded.
  void Take(const worker::v1::ReportWorkRequest& report);

 private:
  friend class TaskRunner;

  // Only the first ending counts.
  void End(const worker::v1::Ending& ending);

  const Work work_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<std::string> output_;
  std::optional<worker::v1::Ending> ending_;
};

// Runs tasks, such as sampling text, each in a worker of its own: at once, outside the queue, and
// leaving no trace in the store. Thread-safe.
class TaskRunner {
 public:
  TaskRunner(Launcher& launcher, int most_at_once) : launcher_(launcher), places_(most_at_once) {}

  // Passes each part of the task's output to `take`, on this thread, and throws the task's error.
  // Kills the worker once `cancelled` says so.
  void Run(Work work, absl::FunctionRef<void(std::string)> take,
           absl::FunctionRef<bool()> cancelled);

  // The running task that has this token, or null.
  std::shared_ptr<Task> Find(const std::string& token);

 private:
  static void Await(Task& task, absl::FunctionRef<void(std::string)> take,
                    absl::FunctionRef<bool()> cancelled);

  Launcher& launcher_;
  std::counting_semaphore<> places_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Task>> tasks_;
};

}  // namespace reprise
