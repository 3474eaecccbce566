#include "server/launch/slurm.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>

#include "common/os/process.h"
#include "common/text/printable.h"
#include "core/base/hash.h"
#include "server/launch/worker_program.h"

namespace reprise {
namespace {

// Ends that are the cluster's doing, and ends that are the job's.
constexpr std::array kInterruptions = {"CANCELLED", "TIMEOUT",  "PREEMPTED", "NODE_FAIL",
                                       "BOOT_FAIL", "DEADLINE", "REVOKED"};
constexpr std::array kOwnEnds = {"COMPLETED", "FAILED", "OUT_OF_MEMORY"};

bool IsAmong(const std::string& state, const auto& states) {
  return std::ranges::find(states, state) != states.end();
}

struct Said {
  int status = 0;
  std::string text;
};

Said RunSlurmCommand(std::vector<std::string> arguments, std::vector<std::string> environment) {
  constexpr int kTimedOut = 124;
  // A user's own defaults for these two would hide jobs, or spare them.
  std::erase_if(environment, [](const std::string& variable) {
    return variable.starts_with("SQUEUE_") || variable.starts_with("SCANCEL_");
  });
  const std::string name = arguments[0];
  arguments.insert(arguments.begin(), {"timeout", "--kill-after=5", "30"});
  Pipe output;
  const pid_t child =
      Spawn(std::move(arguments), std::move(environment), output.writer.get(), output.writer.get());
  output.writer = Descriptor();
  Said said{.text = ReadTail(output.reader, size_t{256} << 20)};
  said.status = Reap(child);
  if (said.status == kTimedOut || said.status > 128) said.text += name + " timed out";
  absl::StripAsciiWhitespace(&said.text);
  return said;
}

std::string Complaint(const Said& said) {
  return Shortened(Printable(absl::StrReplaceAll(said.text, {{"\n", "; "}})), 1000);
}

std::string OutputOf(std::vector<std::string> arguments) {
  Said said = RunSlurmCommand(std::move(arguments), Environment());
  if (said.status != 0) throw Error(Code::kUnavailable, "{}", Complaint(said));
  return std::move(said.text);
}

void Scancel(std::vector<std::string> options, const std::vector<int64_t>& ids) {
  if (ids.empty()) return;
  options.insert(options.begin(), {"scancel", "--quiet"});
  for (const int64_t id : ids) options.push_back(std::to_string(id));
  OutputOf(std::move(options));
}

// sbatch's exit status is 1 for all alike.
bool MayPass(std::string_view refusal) {
  constexpr std::array kSigns = {
      "Unable to contact",    "timed out",         "temporarily",
      "Zero Bytes",           "standby mode",      "MaxSubmitJob",
      "Communication",        "Connection re",     "Munge encode",
      "authentication error", "inactive or drain", "submissions disabled"};
  return std::ranges::any_of(
      kSigns, [&](const char* sign) { return absl::StrContainsIgnoreCase(refusal, sign); });
}

// How long before the time limit the worker is told to store its snapshot.
int64_t WarningSeconds(int64_t minutes) {
  constexpr int64_t kUsual = 120;
  return minutes == 0 ? kUsual : std::min(kUsual, minutes * 60 / 4);
}

// It met its time limit, or the warning of that found it with nothing to save. While Slurm cleans
// up, only the reason tells these from a cancellation, which has none.
bool RanOutOfTime(const SlurmJob& job) {
  const bool failed = job.state == "FAILED" || (job.IsEnding() && job.reason != "None");
  return job.state == "TIMEOUT" || (failed && (job.status == SIGTERM || job.reason == "TimeLimit"));
}

std::string TailOfFile(const std::string& file) {
  constexpr int kBytes = 4000;
  const Descriptor input(open(file.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  lseek(input.get(), -kBytes, SEEK_END);
  return ReadTail(input, kBytes);
}

}  // namespace

bool SlurmJob::HasEnded() const {
  return IsAmong(state, kInterruptions) || IsAmong(state, kOwnEnds);
}

Slurm::Slurm(SlurmOptions options, const std::string& store_name)
    : options_(std::move(options)), name_suffix_(fmt::format("-{:.12}", HashBytes(store_name))) {
  const Said said = RunSlurmCommand({"sbatch", "--version"}, Environment());
  if (said.status != 0) {
    throw Error(Code::kFailedPrecondition, "cannot use Slurm on this machine: {}", Complaint(said));
  }
}

int64_t Slurm::Submit(const LaunchRequest& request, const std::string& program,
                      std::vector<std::string> environment) const {
  const v1::ResourceSpec& asked = request.resources;
  const std::string& partition = asked.has_partition() ? asked.partition() : options_.partition;
  const int64_t minutes =
      asked.has_allocation_minutes() ? asked.allocation_minutes() : options_.allocation_minutes;
  const std::string output =
      options_.log_folder.empty()
          ? "/dev/null"
          : absl::StrReplaceAll(options_.log_folder, {{"%", "%%"}}) + "/reprise-%j.out";

  // Of an option that is given twice, the last counts.
  std::vector<std::string> sbatch = {"sbatch",
                                     fmt::format("--signal=B:TERM@{}", WarningSeconds(minutes))};
  sbatch.insert(sbatch.end(), options_.sbatch_options.begin(), options_.sbatch_options.end());
  if (!partition.empty()) sbatch.push_back("--partition=" + partition);
  if (minutes != 0) sbatch.push_back(fmt::format("--time={}", minutes));
  if (asked.has_memory_gb()) {
    sbatch.push_back(fmt::format("--mem={:.0f}M", std::ceil(asked.memory_gb() * 1024)));
  }
  if (asked.gpus() > 0) sbatch.push_back(fmt::format("--gres=gpu:{}", asked.gpus()));
  // The token travels in the environment, which Slurm shows to no other user. Slurm signals only
  // the batch shell, hence `exec`.
  environment.push_back("REPRISE_WORKER=" + program);
  sbatch.insert(sbatch.end(),
                {fmt::format("--cpus-per-task={}", asked.threads()),
                 fmt::format("--job-name=reprise-{}{}", request.run_id, name_suffix_), "--nodes=1",
                 "--ntasks=1", "--no-requeue", "--parsable", "--chdir=/", "--output=" + output,
                 "--export=ALL", R"(--wrap=exec "$REPRISE_WORKER")"});

  const Said said = RunSlurmCommand(std::move(sbatch), std::move(environment));
  // After any warnings comes ID or ID;CLUSTER.
  const std::string last = said.text.substr(said.text.rfind('\n') + 1);
  if (int64_t id = 0; said.status == 0 && absl::SimpleAtoi(last.substr(0, last.find(';')), &id)) {
    return id;
  }
  throw Error(MayPass(said.text) ? Code::kUnavailable : Code::kInvalidArgument, "{}",
              Complaint(said));
}

std::map<int64_t, SlurmJob> Slurm::List() const {
  const std::string table =
      OutputOf({"squeue", "--noheader", "--all", "--states=all", fmt::format("--user={}", getuid()),
                "--Format=JobID:|,Name:|,State:|,exit_code:|,NodeList:|,Reason:"});
  std::map<int64_t, SlurmJob> jobs;
  for (const std::string_view line : absl::StrSplit(table, '\n')) {
    const std::vector<std::string> cells = absl::StrSplit(line, absl::MaxSplits('|', 5));
    if (cells.size() != 6 || !cells[1].ends_with(name_suffix_)) continue;
    SlurmJob job{.state = cells[2], .node = cells[4], .reason = cells[5]};
    if (!absl::SimpleAtoi(cells[0], &job.id) || !absl::SimpleAtoi(cells[3], &job.status)) {
      throw Error(Code::kUnavailable, "squeue printed a line that makes no sense: {}",
                  Printable(line));
    }
    jobs[job.id] = job;
  }
  return jobs;
}

void Slurm::Signal(const std::vector<int64_t>& ids) { Scancel({"--batch", "--signal=TERM"}, ids); }

void Slurm::Cancel(const std::vector<int64_t>& ids) { Scancel({}, ids); }

void Slurm::CancelLive(const std::map<int64_t, SlurmJob>& jobs) {
  std::vector<int64_t> ids;
  for (const auto& [id, job] : jobs) {
    if (job.HasEnded() || job.IsEnding()) continue;
    spdlog::info("cancelling Slurm job {}, which no run waits for", id);
    ids.push_back(id);
  }
  Cancel(ids);
}

WorkerExit Slurm::DescribeEnd(const SlurmJob& job) const {
  const std::string ended = fmt::format("Slurm job {}{} ended as {}", job.id,
                                        job.node.empty() ? "" : " on " + job.node, job.state);
  if (RanOutOfTime(job)) {
    return {.description = fmt::format("Slurm job {} was told that its time was up", job.id),
            .terminated = true,
            .out_of_time = true};
  }
  // Cleaning up hides the cause, and it is Slurm that kills a job that outstays its time.
  if (IsAmong(job.state, kInterruptions) || (job.IsEnding() && job.status == SIGKILL)) {
    return {.description = ended, .terminated = true};
  }
  if (job.state == "OUT_OF_MEMORY") return {.description = ended + "; raise resources.memory_gb"};
  // Slurm puts an error number of its own there, which no process could have left.
  if (job.status > 0xff && (job.status & 0xff) != 0) {
    return {
        .description = fmt::format(
            "{}: the node could not start it (Slurm's error {}){}", ended, job.status,
            options_.log_folder.empty() ? "" : "; can it write to " + options_.log_folder + "?")};
  }
  const bool signalled = WIFSIGNALED(job.status);
  WorkerExit exit =
      DescribeExit(signalled, signalled ? WTERMSIG(job.status) : WEXITSTATUS(job.status),
                   options_.log_folder.empty()
                       ? ""
                       : TailOfFile(fmt::format("{}/reprise-{}.out", options_.log_folder, job.id)));
  exit.description = fmt::format("{}: {}", ended, exit.description);
  if (options_.log_folder.empty() && !exit.terminated) {
    exit.description += "; to see what it prints, start the server with --slurm-logs FOLDER";
  }
  return exit;
}

}  // namespace reprise
