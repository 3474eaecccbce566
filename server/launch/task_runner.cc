#include "server/launch/task_runner.h"

#include <absl/cleanup/cleanup.h>

#include "common/os/token.h"
#include "common/rpc/data_roots.h"

namespace reprise {
namespace {

constexpr std::chrono::milliseconds kCancelCheck{100};

worker::v1::Ending Failure(Code code, const std::string& message) {
  worker::v1::Ending ending;
  ending.set_error_code(static_cast<int>(code));
  ending.set_message(message);
  return ending;
}

void ThrowIfCancelled(absl::FunctionRef<bool()> cancelled) {
  if (cancelled()) throw Error(Code::kCancelled, "the task was cancelled");
}

}  // namespace

void Task::Take(const worker::v1::ReportWorkRequest& report) {
  if (report.has_ending()) return End(report.ending());
  if (!report.has_output()) throw Invalid("a task cannot report this kind of message");
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !output_ || ending_; });
  if (ending_) throw Error(Code::kCancelled, "the task has ended");
  output_ = report.output();
  changed_.notify_all();
}

void Task::End(const worker::v1::Ending& ending) {
  const std::scoped_lock lock(mutex_);
  if (!ending_) ending_ = ending;
  changed_.notify_all();
}

void TaskRunner::Run(Work work, absl::FunctionRef<void(std::string)> take,
                     absl::FunctionRef<bool()> cancelled) {
  while (!places_.try_acquire_for(kCancelCheck)) ThrowIfCancelled(cancelled);
  InheritRoots(work.assignment);
  const std::string token = NewToken();
  const auto task = std::make_shared<Task>(std::move(work));
  const absl::Cleanup forget = [&] {
    const std::scoped_lock lock(mutex_);
    tasks_.erase(token);
    places_.release();
  };
  {
    const std::scoped_lock lock(mutex_);
    tasks_[token] = task;
  }
  const auto process = launcher_.Launch({.token = token}, [task](const WorkerExit& exit) {
    task->End(Failure(Code::kInternal, exit.description));
  });
  Await(*task, take, cancelled);
}

void TaskRunner::Await(Task& task, absl::FunctionRef<void(std::string)> take,
                       absl::FunctionRef<bool()> cancelled) {
  for (;;) {
    ThrowIfCancelled(cancelled);
    std::unique_lock lock(task.mutex_);
    task.changed_.wait_for(lock, kCancelCheck, [&] { return task.output_ || task.ending_; });
    if (auto output = std::exchange(task.output_, std::nullopt)) {
      task.changed_.notify_all();
      lock.unlock();
      take(std::move(*output));
    } else if (const auto& ending = task.ending_) {
      if (ending->error_code() == 0) return;
      throw Error(static_cast<Code>(ending->error_code()), "{}", ending->message());
    }
  }
}

std::shared_ptr<Task> TaskRunner::Find(const std::string& token) {
  const std::scoped_lock lock(mutex_);
  const auto found = tasks_.find(token);
  return found == tasks_.end() ? nullptr : found->second;
}

}  // namespace reprise
