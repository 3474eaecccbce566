#include "server/queue/dispatcher.h"

#include <spdlog/spdlog.h>

#include "common/rpc/security.h"
#include "server/store/event_table.h"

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
    if (job.run_id() != run_id || job.end) continue;
    now && !job.pending ? job.process->Kill() : AskToEnd(job, "the run was stopped");
  }
}

bool Dispatcher::HasWorker(std::string_view token) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(jobs_, [&](const auto& entry) {
    return IsSameSecret(token, entry.first) && !entry.second.end;
  });
}

void Dispatcher::NoteArrival(const std::string& token) {
  const std::scoped_lock lock(mutex_);
  const auto found = jobs_.find(token);
  if (found == jobs_.end()) return;
  Job& job = found->second;
  if (!job.pending || WithdrawIfStale(job)) return;
  job.pending = !BeginAttempt(store_, job.run_id(), token);
  job.last_heard = Clock::now();
}

void Dispatcher::NoteDisconnect(const std::string& token) {
  const std::scoped_lock lock(mutex_);
  const auto job = jobs_.find(token);
  if (job != jobs_.end() && !job->second.end) job->second.process->NoteDisconnect();
}

void Dispatcher::NoteProgress(const std::string& token) {
  const std::scoped_lock lock(mutex_);
  if (const auto job = jobs_.find(token); job != jobs_.end()) job->second.last_heard = Clock::now();
}

v1::ListQueueResponse Dispatcher::List(const v1::ListQueueRequest& request) {
  std::unique_lock lock(mutex_);
  const std::vector<Grant> grants = Grants();
  return store_.Read([&](Connection& db) {
    // The first statement fixes what the transaction sees, so that it agrees with the grants.
    LoadQueueRow(db, 0);
    lock.unlock();
    return ListQueue(db, request, CapacityNow(), grants);
  });
}

void Dispatcher::Drain() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    drain_deadline_ = Clock::now() + kDrainTime;
    for (auto& [token, job] : jobs_) {
      if (!job.end) AskToEnd(job, "the server stopped");
    }
  }
  Wake();
  thread_.join();
}

void Dispatcher::Loop() {
  std::unique_lock lock(mutex_);
  // Nothing tells when a blocked queue can move again.
  for (bool blocked = false; !drain_deadline_ || !jobs_.empty();) {
    if (jobs_.empty() && !blocked) {
      wake_.wait(lock, [&] { return woken_; });
    } else {
      wake_.wait_for(lock, blocked ? 8 * kTick : kTick, [&] { return woken_; });
    }
    woken_ = false;
    try {
      TendPending();
      KillStalled();
      RecordExits();
      blocked = !drain_deadline_ && FollowPolicy();
    } catch (const std::exception& error) {
      spdlog::error("the queue cannot move on: {}", error.what());
      blocked = true;
      // The next server will record these.
      if (drain_deadline_)
        std::erase_if(jobs_, [](auto& job) { return job.second.end.has_value(); });
    }
  }
}

void Dispatcher::RecordExits() {
  std::erase_if(jobs_, [&](const auto& entry) {
    const auto& [token, job] = entry;
    if (job.end) RecordExit(token, job.run_id(), job.pending, *job.end);
    return job.end.has_value();
  });
}

void Dispatcher::RecordExit(const std::string& token, int64_t run_id, bool pending,
                            const AttemptEnd& end) {
  if (pending) {
    if (end.kind == AttemptEnd::kInterrupted) return NoteWait(store_, run_id, end.message);
    if (end.kind == AttemptEnd::kFailed) return FailQueued(store_, run_id, end.message);
    // A worker that crashes before its first call has used up a try all the same.
    BeginAttempt(store_, run_id, token);
  }
  EndAttempt(store_, token, end);
}

void Dispatcher::TendPending() {
  for (auto& [token, job] : jobs_) {
    if (!job.pending || WithdrawIfStale(job)) continue;
    const std::optional<std::string> waiting = job.process->Waiting();
    if (waiting) job.last_heard = Clock::now();
    const std::string reason = waiting.value_or("its job has started, and is yet to call");
    if (reason.empty() || reason == job.wait_reason) continue;
    NoteWait(store_, job.run_id(), reason);
    job.wait_reason = reason;
  }
}

bool Dispatcher::WithdrawIfStale(Job& job) {
  if (job.end || job.kill_reason) return true;
  const auto row = store_.Read([&](Connection& db) { return LoadQueueRow(db, job.run_id()); });
  // A resume gives it a new time, and perhaps other needs.
  if (row && row->state == v1::RUN_STATE_QUEUED && !row->held &&
      row->turn.queue_time_ms == job.claim.turn.queue_time_ms) {
    return false;
  }
  AskToEnd(job, "the run was stopped");
  return true;
}

void Dispatcher::AskToEnd(Job& job, const std::string& why) {
  if (!job.pending) return job.process->RequestStop();
  job.kill_reason = {AttemptEnd::kInterrupted, why};
  job.process->Kill();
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

std::vector<Grant> Dispatcher::Grants() const {
  std::vector<Grant> grants;
  grants.reserve(jobs_.size());
  for (const auto& [token, job] : jobs_)
    grants.push_back({token, job.claim, job.preempted_by, job.pending});
  return grants;
}

Capacity Dispatcher::CapacityNow() const {
  Capacity now = capacity();
  now.disk_is_full = store_.DiskIsFull();
  return now;
}

bool Dispatcher::FollowPolicy() {
  QueueSurvey survey =
      store_.Read([&](Connection& db) { return SurveyQueue(db, CapacityNow(), Grants()); });
  if (!survey.decisions.empty() && survey.decisions[0].wait == Wait::kDisk) {
    NoteWait(store_, survey.decisions[0].run_id, DiskFull().what());
    return true;
  }
  for (size_t i = 0; i < survey.ready.size(); ++i) {
    const Decision& decision = survey.decisions[i];
    for (const int64_t run_id : decision.preempts) Preempt(run_id, decision.run_id);
    survey.ready[i].gpu = decision.gpu;
    if (decision.wait == Wait::kNothing) Start(survey.ready[i]);
  }
  return false;
}

void Dispatcher::Preempt(int64_t run_id, int64_t by_id) {
  for (auto& [token, job] : jobs_) {
    if (job.run_id() != run_id || job.end) continue;
    store_.Write(Commit::kLazy, [&](Connection& db) {
      AppendLog(db, run_id, fmt::format("gives way to run {}, of a higher priority", by_id));
    });
    job.preempted_by = by_id;
    AskToEnd(job, "it gave way");
  }
}

void Dispatcher::Start(const Claim& claim) {
  const int64_t run_id = claim.turn.run_id;
  const std::optional<std::string> token =
      launcher_.HasQueue() ? NewToken() : BeginAttempt(store_, run_id);
  if (!token) {
    // The room that it was given may serve another.
    woken_ = true;
    return;
  }
  Job& job = jobs_[*token];
  job.claim = claim;
  job.pending = launcher_.HasQueue();
  try {
    v1::ResourceSpec resources =
        store_.Read([&](Connection& db) { return LoadRun(db, run_id).run.spec().resources(); });
    resources.set_gpus(claim.needs.gpus);
    job.process = launcher_.Launch(
        {.token = *token, .run_id = run_id, .resources = resources, .gpu = claim.gpu},
        [this, token = *token](const WorkerExit& exit) { OnExit(token, exit); });
  } catch (const std::exception& error) {
    job.end = {AttemptEnd::kCrashed, error.what()};
    woken_ = true;
  }
}

void Dispatcher::OnExit(const std::string& token, const WorkerExit& exit) {
  const std::scoped_lock lock(mutex_);
  Job& job = jobs_.at(token);
  spdlog::debug("run {}: {}", job.run_id(), exit.description);
  const bool blameless = exit.terminated || job.preempted_by != 0;
  job.end = {blameless ? AttemptEnd::kInterrupted : AttemptEnd::kCrashed, exit.description};
  // A signal from this server looks just like the cluster's warning.
  if (exit.out_of_time && job.preempted_by == 0 && !drain_deadline_)
    job.end = {AttemptEnd::kOutOfTime, exit.description};
  if (exit.refused) job.end = {AttemptEnd::kFailed, exit.description};
  if (job.kill_reason) {
    job.end = {job.kill_reason->kind, job.kill_reason->message + ", so " + exit.description};
  }
  woken_ = true;
  wake_.notify_one();
}

}  // namespace reprise
