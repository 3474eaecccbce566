#include "server/launch/slurm_launcher.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "common/rpc/protocol.h"
#include "core/base/error.h"
#include "server/launch/worker_program.h"

namespace reprise {
namespace {

// Once a worker's connection has closed: how often Slurm is asked why, and for how long.
constexpr std::chrono::seconds kEagerPoll{1};
constexpr std::chrono::seconds kTimeToExplain{5};
// With no job to watch, in poll intervals. An sbatch that timed out may take effect much later.
constexpr int kIdlePolls = 30;

}  // namespace

struct SlurmLauncher::Job {
  const LaunchRequest request;
  const std::function<void(WorkerExit)> on_exit;

  // The thread's alone.
  bool signalled = false;

  // Only the thread writes this, under the mutex. Its id is 0 until it is submitted.
  SlurmJob seen;

  // Under the mutex.
  bool stop = false;
  bool kill = false;
  bool finished = false;
  std::optional<Clock::time_point> disconnected;
};

class SlurmLauncher::Handle : public WorkerProcess {
 public:
  Handle(SlurmLauncher& launcher, std::shared_ptr<Job> job)
      : launcher_(launcher), job_(std::move(job)) {}

  ~Handle() override {
    Handle::Kill();
    std::unique_lock lock(launcher_.mutex_);
    launcher_.changed_.wait(lock, [&] { return job_->finished; });
  }

  void RequestStop() override { Set(job_->stop, true); }
  void Kill() override { Set(job_->kill, true); }
  void NoteDisconnect() override { Set(job_->disconnected, Clock::now()); }

  std::optional<std::string> Waiting() const override {
    const std::scoped_lock lock(launcher_.mutex_);
    const SlurmJob& seen = job_->seen;
    if (seen.id == 0) return launcher_.refusal_;
    if (seen.state != "PENDING" && seen.state != "CONFIGURING") return std::nullopt;
    const bool plain = seen.reason.empty() || seen.reason == "None";
    return fmt::format("pending as Slurm job {}{}", seen.id, plain ? "" : " (" + seen.reason + ")");
  }

 private:
  void Set(auto& field, const auto& value) {
    const std::scoped_lock lock(launcher_.mutex_);
    field = value;
    launcher_.woken_ = true;
    launcher_.changed_.notify_all();
  }

  SlurmLauncher& launcher_;
  std::shared_ptr<Job> job_;
};

SlurmLauncher::SlurmLauncher(std::filesystem::path program, const SlurmOptions& options,
                             const std::string& store_name)
    : program_(std::move(program)),
      slurm_(options, store_name),
      poll_interval_(std::chrono::duration_cast<Clock::duration>(
          std::chrono::duration<double>(options.poll_seconds))) {}

SlurmLauncher::~SlurmLauncher() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    changed_.notify_all();
  }
  if (thread_.joinable()) thread_.join();
}

void SlurmLauncher::Start(Route route) {
  const std::scoped_lock lock(mutex_);
  route_ = std::move(route);
  woken_ = true;
  thread_ = std::thread([this] { Loop(); });
}

std::unique_ptr<WorkerProcess> SlurmLauncher::Launch(const LaunchRequest& request,
                                                     std::function<void(WorkerExit)> on_exit) {
  const auto job = std::make_shared<Job>(Job{.request = request, .on_exit = std::move(on_exit)});
  const std::scoped_lock lock(mutex_);
  jobs_.push_back(job);
  woken_ = true;
  changed_.notify_all();
  return std::make_unique<Handle>(*this, job);
}

void SlurmLauncher::Loop() {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, NextTurn(), [&] { return woken_ || closing_; });
    if (closing_) return;
    woken_ = false;
    const bool poll = Clock::now() >= NextPoll();
    lock.unlock();
    CancelUnwanted();
    SignalStopping();
    if (poll) {
      Poll();
      GiveUpLost();
    }
    if (Clock::now() >= next_submit_) SubmitNext();
  }
}

SlurmLauncher::Clock::time_point SlurmLauncher::NextPoll() const {
  if (std::ranges::any_of(jobs_, [](const auto& job) { return job->disconnected.has_value(); })) {
    return last_poll_ + std::min<Clock::duration>(poll_interval_, kEagerPoll);
  }
  return last_poll_ + poll_interval_ * (jobs_.empty() && !may_have_orphans_ ? kIdlePolls : 1);
}

SlurmLauncher::Clock::time_point SlurmLauncher::NextTurn() const {
  const bool unsubmitted =
      std::ranges::any_of(jobs_, [](const auto& job) { return job->seen.id == 0; });
  return unsubmitted ? std::min(next_submit_, NextPoll()) : NextPoll();
}

void SlurmLauncher::CancelUnwanted() {
  const Jobs unwanted = Select([](const Job& job) { return job.kill; });
  std::vector<int64_t> ids;
  for (const auto& job : unwanted) {
    if (job->seen.id != 0) ids.push_back(job->seen.id);
  }
  // Should this fail, they are orphans from here on, and their tokens are void.
  Try("cancel jobs", [&] { Slurm::Cancel(ids); });
  for (const auto& job : unwanted) {
    Finish(job, {.description = job->seen.id == 0
                                    ? "no job was submitted"
                                    : fmt::format("Slurm job {} was cancelled", job->seen.id),
                 .terminated = true});
  }
}

void SlurmLauncher::SignalStopping() {
  const Jobs stopping = Select([](const Job& job) {
    return job.stop && !job.signalled && job.seen.id != 0 && !job.disconnected;
  });
  std::vector<int64_t> ids;
  for (const auto& job : stopping) ids.push_back(job->seen.id);
  const bool signalled = Try("signal jobs", [&] { Slurm::Signal(ids); });
  for (const auto& job : stopping) job->signalled = signalled;
}

void SlurmLauncher::Poll() {
  std::map<int64_t, SlurmJob> listed;
  const bool known = Try("list its jobs", [&] { listed = slurm_.List(); });
  last_poll_ = Clock::now();
  if (!known) return;
  for (const auto& job : Select([](const Job& job) { return job.seen.id != 0; })) {
    const auto found = listed.extract(job->seen.id);
    if (!found) {
      Finish(job, {.description = fmt::format("Slurm no longer knows job {}", job->seen.id)});
    } else if (found.mapped().HasEnded()) {
      Finish(job, slurm_.DescribeEnd(found.mapped()));
    } else {
      const std::scoped_lock lock(mutex_);
      job->seen = found.mapped();
    }
  }
  may_have_orphans_ = !Try("cancel jobs", [&] { Slurm::CancelLive(listed); });
}

void SlurmLauncher::GiveUpLost() {
  const auto is_lost = [](const Job& job) {
    return job.disconnected && Clock::now() > *job.disconnected + kTimeToExplain;
  };
  for (const auto& job : Select(is_lost)) {
    const SlurmJob& seen = job->seen;
    // The next poll cancels it.
    may_have_orphans_ = true;
    Finish(job, seen.IsEnding()
                    ? slurm_.DescribeEnd(seen)
                    : WorkerExit{.description = fmt::format(
                                     "the server lost contact with Slurm job {}{}", seen.id,
                                     seen.node.empty() ? "" : " on " + seen.node)});
  }
}

void SlurmLauncher::SubmitNext() {
  const Jobs unsubmitted = Select([](const Job& job) { return job.seen.id == 0 && !job.kill; });
  if (unsubmitted.empty()) return;
  const std::shared_ptr<Job>& job = unsubmitted.front();
  std::vector<std::string> environment = WorkerEnvironment();
  std::erase_if(environment, [](const std::string& v) { return v.starts_with(kGpusVariable); });
  // Not every cluster hides the GPUs that a job did not ask for.
  if (job->request.resources.gpus() == 0) environment.push_back(fmt::format("{}=", kGpusVariable));
  environment.insert(
      environment.end(),
      {fmt::format("{}={}", kServerVariable, route_.address),
       fmt::format("{}={}{}", kWorkerTokenVariable, job->request.token, route_.token_suffix),
       fmt::format("{}={}", kContactVariable, route_.contact_seconds)});
  try {
    const int64_t id = slurm_.Submit(job->request, program_, std::move(environment));
    const std::scoped_lock lock(mutex_);
    job->seen = {.id = id, .state = "PENDING"};
    refusal_.clear();
  } catch (const Error& error) {
    if (error.code() == Code::kInvalidArgument) {
      return Finish(job, {.description = fmt::format("Slurm refused the job: {}", error.what()),
                          .refused = true});
    }
    const std::string refusal = fmt::format("Slurm cannot take it yet: {}", error.what());
    next_submit_ = Clock::now() + poll_interval_;
    may_have_orphans_ = true;
    {
      const std::scoped_lock lock(mutex_);
      refusal_ = refusal;
    }
    // The job may exist after all, so its token must not be used again.
    Finish(job, {.description = refusal, .terminated = true});
  }
}

SlurmLauncher::Jobs SlurmLauncher::Select(bool (*wanted)(const Job&)) {
  const std::scoped_lock lock(mutex_);
  Jobs selected;
  for (const auto& job : jobs_) {
    if (wanted(*job)) selected.push_back(job);
  }
  return selected;
}

void SlurmLauncher::Finish(const std::shared_ptr<Job>& job, const WorkerExit& exit) {
  job->on_exit(exit);
  const std::scoped_lock lock(mutex_);
  job->finished = true;
  jobs_.remove(job);
  changed_.notify_all();
}

bool SlurmLauncher::Try(const char* action, const std::function<void()>& command) {
  try {
    command();
    return true;
  } catch (const Error& error) {
    spdlog::warn("Slurm cannot {} now: {}", action, error.what());
    may_have_orphans_ = true;
    return false;
  }
}

}  // namespace reprise
