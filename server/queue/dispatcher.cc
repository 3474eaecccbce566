#include "server/queue/dispatcher.h"

#include <spdlog/spdlog.h>

#include "server/queue/policy.h"

namespace reprise {
namespace {

constexpr std::chrono::milliseconds kTick{250};
// How long a job may take over its snapshot when the server stops.
constexpr std::chrono::seconds kDrainTime{60};

}  // namespace

Dispatcher::Dispatcher(Store& store, Launcher& launcher, Options options)
    : store_(store), launcher_(launcher), options_(options) {
  for (const std::string& token : store_.Read(LiveTokens)) {
    const AttemptEnd end{AttemptEnd::kInterrupted, "the server ended while the run was training"};
    jobs_[token].end = end;
  }
  try {
    RecordExits();
  } catch (const Error& error) {
    // On a full disk the server must still come up, and the loop tries again.
    spdlog::error("cannot record the end of an attempt: {}", error.what());
  }
  thread_ = std::thread([this] { Loop(); });
}

void Dispatcher::Wake() {
  const std::scoped_lock lock(mutex_);
  woken_ = true;
  wake_.notify_one();
}

void Dispatcher::Interrupt(int64_t run_id, bool now) {
  const std::scoped_lock lock(mutex_);
  for (auto& [token, job] : jobs_) {
    if (job.run.id != run_id || job.end) continue;
    now ? job.process->Kill() : job.process->RequestStop();
  }
}

void Dispatcher::NoteProgress(const std::string& token) {
  const std::scoped_lock lock(mutex_);
  if (const auto job = jobs_.find(token); job != jobs_.end()) job->second.last_heard = Clock::now();
}

void Dispatcher::Drain() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    drain_deadline_ = Clock::now() + kDrainTime;
    for (auto& [token, job] : jobs_) {
      if (!job.end) job.process->RequestStop();
    }
  }
  Wake();
  thread_.join();
}

void Dispatcher::Loop() {
  std::unique_lock lock(mutex_);
  for (bool failed = false; !drain_deadline_ || !jobs_.empty();) {
    if (jobs_.empty() && !failed) {
      wake_.wait(lock, [&] { return woken_; });
    } else {
      wake_.wait_for(lock, failed ? 8 * kTick : kTick, [&] { return woken_; });
    }
    woken_ = false;
    try {
      KillStalled();
      RecordExits();
      if (!drain_deadline_) StartAdmitted();
      failed = false;
    } catch (const std::exception& error) {
      spdlog::error("the queue cannot move on: {}", error.what());
      failed = true;
      // The next server will record these.
      if (drain_deadline_)
        std::erase_if(jobs_, [](auto& job) { return job.second.end.has_value(); });
    }
  }
}

void Dispatcher::RecordExits() {
  std::erase_if(jobs_, [&](const auto& entry) {
    const auto& [token, job] = entry;
    if (job.end) EndAttempt(store_, token, *job.end);
    return job.end.has_value();
  });
}

void Dispatcher::KillStalled() {
  const Clock::time_point now = Clock::now();
  for (auto& [token, job] : jobs_) {
    if (job.end || job.kill_reason) continue;
    if (drain_deadline_ && now > *drain_deadline_) {
      job.kill_reason = {AttemptEnd::kInterrupted,
                         "the server stopped before a snapshot was stored"};
    } else if (now - job.last_heard > options_.stall_timeout) {
      job.kill_reason = {AttemptEnd::kCrashed,
                         fmt::format("the job hung: it reported nothing for {:g} s",
                                     options_.stall_timeout.count())};
    }
    if (job.kill_reason) job.process->Kill();
  }
}

void Dispatcher::StartAdmitted() {
  int64_t busy = 0;
  for (const auto& [token, job] : jobs_) busy += job.run.threads;
  if (busy >= options_.cores) return;
  const std::vector<QueuedRun> queue =
      store_.Read([&](Connection& db) { return QueuedRuns(db, options_.cores); });
  for (const QueuedRun& run : Admit(queue, busy, options_.cores)) Start(run);
}

void Dispatcher::Start(const QueuedRun& run) {
  const std::optional<std::string> token = BeginAttempt(store_, run.id);
  if (!token) return;
  Job& job = jobs_[*token];
  job.run = run;
  try {
    const RunRecord record = store_.Read([&](Connection& db) { return LoadRun(db, run.id); });
    job.process = launcher_.Launch(
        {.token = *token, .run_id = run.id, .resources = record.run.spec().resources()},
        [this, token = *token](const WorkerExit& exit) { OnExit(token, exit); });
  } catch (const std::exception& error) {
    job.end = {AttemptEnd::kCrashed, error.what()};
    woken_ = true;
  }
}

void Dispatcher::OnExit(const std::string& token, const WorkerExit& exit) {
  const std::scoped_lock lock(mutex_);
  Job& job = jobs_.at(token);
  spdlog::debug("run {}: {}", job.run.id, exit.description);
  job.end = {exit.terminated ? AttemptEnd::kInterrupted : AttemptEnd::kCrashed, exit.description};
  if (job.kill_reason) {
    job.end = {job.kill_reason->kind, job.kill_reason->message + ", so " + exit.description};
  }
  woken_ = true;
  wake_.notify_one();
}

}  // namespace reprise
