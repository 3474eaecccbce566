#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <csignal>

#include "common/rpc/protocol.h"
#include "common/rpc/security.h"
#include "server/runs/attempts.h"
#include "tests/lab/lab.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// The partition `closed` starts no job.
constexpr const char* kPending = "resources.partition=closed";

class OnSlurm : public Lab {
 protected:
  void SetUp() override {
    if (!ClusterFolder()) GTEST_SKIP() << Lack();
  }

  void TearDown() override {
    if (IsSkipped()) return;
    kill(Controller(), SIGCONT);
    Network("replace");
    Ok({"server", "stop"});
    Await("the end of every job", [&] { return Shell("squeue --all --noheader").empty(); });
  }

  void ServeOnSlurm(std::vector<std::string> options = {}) {
    options.insert(options.end(), {"--executor", "slurm", "--slurm-poll", "0.2", "--listen",
                                   OwnAddress().value_or("") + ":7378"});
    Serve(std::move(options));
  }

  static std::string Shell(const std::string& script) {
    const Finished result = Program({"sh", "-c", script}).Wait();
    if (result.status != 0) throw Error(Code::kInternal, "`{}` failed: {}", script, result.err);
    return std::string(absl::StripAsciiWhitespace(result.out));
  }

  // `del` takes the server's address away, and packets for it vanish; `replace` brings it back.
  static void Network(const char* change) {
    Shell(fmt::format("ip address {} {}/32 dev lo", change, OwnAddress().value_or("")));
  }

  static pid_t Controller() {
    return std::stoi(FileBytes(ClusterFolder().value_or("") + "/slurmctld.pid"));
  }

  // The ids of a run's jobs that are pending or running.
  static std::vector<std::string> JobsOf(const std::string& run) {
    return absl::StrSplit(
        Shell(fmt::format("squeue --all --noheader --states=PD,R --format='%i %j' |"
                          " sed -n 's/ reprise-{}-.*//p'",
                          run)),
        '\n', absl::SkipEmpty());
  }

  // Waits until the run has one job, which is not `former`.
  static std::string AwaitJob(const std::string& run, const std::string& former = "") {
    std::vector<std::string> jobs;
    Await("a job", [&] { return (jobs = JobsOf(run)).size() == 1 && jobs[0] != former; });
    return jobs[0];
  }

  void AwaitReason(const std::string& run, const std::string& text) {
    Await(text.c_str(), [&] { return client_.Get(run).reason().find(text) != std::string::npos; });
  }

  // Waits for steps from an attempt after this one, and returns that attempt's number.
  int64_t AwaitNext(const std::string& run, int64_t attempt) {
    const v1::Attempt next = *AwaitAttempt(run, attempt + 1).attempts().rbegin();
    AwaitStep(run, next.plan().start_step() + 1, next.number());
    return next.number();
  }

  std::string OutcomeOf(const std::string& run, int64_t attempt) {
    return client_.Get(run).attempts(static_cast<int>(attempt) - 1).outcome();
  }

  // Gives an endless run an end, and compares it with one that had that end all along.
  void ExpectAsIfUninterrupted(const std::string& run) {
    Ok({"stop", run});
    const std::string steps = fmt::format("train.steps={}", client_.Get(run).step() + 100);
    Ok({"resume", run, steps});
    const std::string twin = Train({steps});
    Ok({"wait", run});
    ExpectTwins(run, twin);
  }
};

TEST_F(OnSlurm, ARunThatIsSignalledCancelledPreemptedAndCutOffEqualsAnUninterruptedOne) {
  ServeOnSlurm({"--contact-timeout", "3"});
  const std::string run = Submit({kEndless});
  int64_t attempt = AwaitNext(run, 0);
  const auto survive = [&](const std::function<void()>& fault, const char* outcome) {
    const int64_t struck = attempt;
    fault();
    attempt = AwaitNext(run, struck);
    EXPECT_THAT(OutcomeOf(run, struck), ContainsRegex(outcome));
  };
  survive([&] { Shell("scancel --batch --signal=TERM " + AwaitJob(run)); }, "stored a snapshot");
  survive([&] { Shell("scancel " + AwaitJob(run)); }, "stored a snapshot");
  survive([&] { Shell("sbatch --partition=urgent --exclusive --output=/dev/null --wrap=true"); },
          "stored a snapshot");
  survive([&] { kill(WorkerOf(run), SIGKILL); }, "Slurm job .*SIGKILL");
  survive(
      [&] {
        const pid_t worker = WorkerOf(run);
        const std::string token(SecretOf(VariableOf(worker, kWorkerTokenVariable)));
        Network("del");
        Await("the worker to give up", [&] { return !IsAlive(worker); });
        Network("replace");
        AwaitNext(run, attempt);
        EXPECT_EQ(CallOverTcp("/reprise.worker.v1.WorkerService/ReportWork", token),
                  grpc::UNAUTHENTICATED);
      },
      "Slurm job");
  ExpectAsIfUninterrupted(run);
}

TEST_F(OnSlurm, ASweepFromARemoteClientCompletesAndItsWinnerEqualsALoneRun) {
  ServeOnSlurm();
  ASSERT_EQ(Remote({"sweep", spec_, "optimizer.lr=choice(1e-5,1e-4,1e-2)", "--asha"}).status, 0);
  ASSERT_EQ(Remote({"sweep", "wait", "1"}).status, 0);
  const v1::Run winner = client_.Get("3");
  EXPECT_EQ(winner.state(), v1::RUN_STATE_SUCCEEDED);
  EXPECT_EQ(winner.attempts_size(), 2) << "it paused at the rung";
  EXPECT_TRUE(client_.Get("1").trial().paused());
  EXPECT_GE(std::stoi(Shell("squeue --noheader --states=all --format=%j | grep -c ^reprise-3-")),
            2);
  ExpectTwins("3", Train());
}

TEST_F(OnSlurm, ANodeThatFreezesIsGivenUpAndItsWorkerChangesNothingWhenItWakes) {
  ServeOnSlurm({"--contact-timeout", "2"});
  const std::string run = Submit({kEndless, "checkpoint.every_steps=500"});
  const int64_t first = AwaitNext(run, 0);
  const pid_t worker = WorkerOf(run);
  kill(worker, SIGSTOP);
  // Slurm still counts it as running. Cancelling it wakes it, and it tries to store a snapshot.
  const int64_t second = AwaitNext(run, first);
  EXPECT_THAT(OutcomeOf(run, first), HasSubstr("lost contact with Slurm job"));
  Await("the old worker's end", [&] { return !IsAlive(worker); });

  Shell("scontrol update node=localhost state=down reason=test");
  Await("the job's end", [&] { return !OutcomeOf(run, second).empty(); });
  EXPECT_EQ(client_.Get(run).state(), v1::RUN_STATE_QUEUED);
  Shell("scontrol update node=localhost state=resume");
  AwaitNext(run, second);
  ExpectAsIfUninterrupted(run);
}

TEST_F(OnSlurm, APendingJobIsQueuedAsksForWhatTheSpecSaysAndIsCancelledByStop) {
  ServeOnSlurm({"--stall-timeout", "0.5", "--partition", "closed", "--allocation-minutes", "90",
                "--sbatch-option=--comment=a b", "--max-jobs", "2"});
  const std::string plain = Submit();
  const std::string wide =
      Submit({"resources={threads: 3, memory_gb: 1.5, gpus: 1, allocation_minutes: 7}"});
  const std::string third = Submit();
  const std::string job = AwaitJob(plain);
  EXPECT_THAT(Shell("scontrol show job " + job),
              ContainsRegex("Requeue=0.*TimeLimit=01:30:00.*Partition=closed.*Comment=a b"));
  std::string wide_job = AwaitJob(wide);
  EXPECT_THAT(Shell("scontrol show job " + wide_job),
              ContainsRegex("TimeLimit=00:07:00.*CPUs/Task=3.*MinMemoryNode=1.50G.*gpu:1"));
  AwaitReason(plain, fmt::format("pending as Slurm job {} (PartitionDown)", job));
  EXPECT_THAT(Ok({"queue"}), ContainsRegex("queued.*pending as Slurm job.*at most 2"));

  for (int64_t i = 0; i <= kMostFailures; ++i) {
    Shell("scancel " + wide_job);
    wide_job = AwaitJob(wide, wide_job);
  }
  for (const std::string& run : {plain, wide}) {
    EXPECT_EQ(client_.Get(run).state(), v1::RUN_STATE_QUEUED);
    EXPECT_THAT(client_.Get(run).attempts(), IsEmpty());
  }
  EXPECT_EQ(AwaitJob(plain), job) << "waiting is no stall";
  EXPECT_THAT(JobsOf(third), IsEmpty());

  Ok({"stop", plain});
  EXPECT_EQ(client_.Get(plain).state(), v1::RUN_STATE_STOPPED);
  AwaitJob(third);
  EXPECT_THAT(JobsOf(plain), IsEmpty());
}

TEST_F(OnSlurm, NamesStayTextTheTokenStaysSecretAndARefusalIsShown) {
  ServeOnSlurm();
  const std::string mark = folder_.path() / "mark";
  const std::string hostile = fmt::format(R"("x'\n#SBATCH --hold\n$(touch {0}); touch {0}")", mark);
  const Finished refused = Cli({"submit", spec_, "resources.partition=" + hostile, "-f"});
  EXPECT_THAT(refused.err, ContainsRegex("failed: Slurm refused .*Invalid partition name"));
  EXPECT_THAT(client_.Get("1").attempts(), IsEmpty());

  const std::string run = Submit({kEndless, "name=" + hostile, "experiment=" + hostile});
  AwaitStep(run, 1);
  EXPECT_FALSE(std::filesystem::exists(mark));
  const pid_t worker = WorkerOf(run);
  const std::string token = VariableOf(worker, kWorkerTokenVariable);
  EXPECT_THAT(token, HasSubstr(".")) << "it pins the certificate";
  EXPECT_THAT(FileBytes(home_.log()), Not(HasSubstr(SecretOf(token))));
  const Finished seen = AsAnotherUser(
      "scontrol --details show job $0; squeue --format=%all; scontrol write batch_script $0 -;"
      "cat /proc/[0-9]*/cmdline /proc/$1/environ; grep -r REPRISE \"$2\"",
      {AwaitJob(run), std::to_string(worker), ClusterFolder().value_or("")});
  EXPECT_THAT(seen.out, testing::AllOf(HasSubstr("JobState=RUNNING"), HasSubstr("reprise-worker"),
                                       Not(HasSubstr(SecretOf(token)))));
  EXPECT_THAT(Shell(fmt::format("cat /proc/{}/environ", worker)), Not(HasSubstr(SecretOf(token_))));

  Ok({"submit", spec_, kPending, "--dry-run"});
  Ok({"stop", "--now", run});
  Await("the worker's end", [&] { return !IsAlive(worker); });
}

TEST_F(OnSlurm, WhileTheControllerIsSilentRunsGoOnAndNoJobIsLeftOver) {
  ServeOnSlurm();
  const std::string training = Submit({kEndless});
  AwaitStep(training, 1);
  kill(WorkerOf(training), SIGSTOP);  // To spare the processor.
  const std::string job = AwaitJob(training);
  kill(Controller(), SIGSTOP);
  Await("a failed squeue",
        [&] { return FileBytes(home_.log()).find("cannot list its jobs") != std::string::npos; });
  const std::string late = Submit({kPending});
  AwaitReason(late, "Slurm cannot take it yet");
  // It now takes the sbatch that timed out, and then the next one.
  kill(Controller(), SIGCONT);
  AwaitReason(late, "pending as Slurm job");
  EXPECT_THAT(client_.Get(late).reason(), HasSubstr("job " + AwaitJob(late)));
  EXPECT_EQ(AwaitJob(training), job);
  EXPECT_EQ(client_.Get(training).state(), v1::RUN_STATE_RUNNING);
  kill(WorkerOf(training), SIGCONT);
}

TEST_F(OnSlurm, ARestartOfTheServerLeavesNoOrphan) {
  const std::string strangers = Shell("sbatch --parsable -p closed -J reprise-2 --wrap=true");
  ServeOnSlurm({"--contact-timeout", "3"});
  const std::string training = Submit({kEndless});
  const std::string pending = Submit({kPending});
  int64_t attempt = AwaitNext(training, 0);
  const std::string job = AwaitJob(pending);
  const pid_t worker = WorkerOf(training);
  // As in a power cut: the worker is told nothing, and nobody is left to cancel it.
  Network("del");
  KillServer();
  Await("the worker's end", [&] { return !IsAlive(worker); });
  Network("replace");
  EXPECT_THAT(Cli({"list"}).err, HasSubstr("--executor slurm")) << "nothing may train here";

  ServeOnSlurm();
  attempt = AwaitNext(training, attempt);
  AwaitJob(pending, job);
  Ok({"server", "stop"});
  EXPECT_THAT(JobsOf(pending), IsEmpty());

  // From its settings file, the first command starts it.
  folder_.Write("home/server.toml",
                fmt::format("executor = 'slurm'\nlisten = '{}'\nslurm-poll = 0.2\n", address_));
  Ok({"list"});
  EXPECT_THAT(OutcomeOf(training, attempt), HasSubstr("stored a snapshot"));
  Ok({"stop", training});
  AwaitJob(pending);
  KillServer();
  Ok({"server", "start", "--executor", "local"});
  EXPECT_THAT(JobsOf(pending), IsEmpty());
  EXPECT_EQ(Shell("squeue --noheader --format=%T --job " + strangers), "PENDING");
  Shell("scancel " + strangers);
}

TEST_F(OnSlurm, ARunWhoseAllocationsEndBeforeItsFirstStepStopsAndSaysSo) {
  // Its workers wait in vain for the server, and so take no step.
  ServeOnSlurm({"--advertise", "127.0.0.1:9"});
  const std::string run = Submit();
  std::string job;
  const auto strike = [&](const std::string& command) {
    job = AwaitJob(run, job);
    Await("its worker", [&] {
      return Shell("cat /proc/[0-9]*/comm || true").find("reprise-worker") != std::string::npos;
    });
    Shell(command + job);
  };
  strike("scancel ");
  // This is the warning that Slurm sends.
  for (int i = 0; i < kMostFailures; ++i) strike("scancel --batch --signal=TERM ");
  EXPECT_THAT(Cli({"wait", run}).err, ContainsRegex("stopped: 5 allocations.*allocation_minutes"));
  Ok({"resume", run, "resources.allocation_minutes=9"});
  EXPECT_THAT(Shell("scontrol show job " + AwaitJob(run)), HasSubstr("TimeLimit=00:09:00"));
}

TEST_F(OnSlurm, ARunCrossesItsTimeLimits) {
  if (!FullSize()) GTEST_SKIP() << "Slurm's shortest limit is a minute; scripts/test --full waits";
  ServeOnSlurm();
  const std::string run = Submit({kEndless, "resources.allocation_minutes=1"});
  AwaitNext(run, AwaitNext(run, 0));
  EXPECT_THAT(OutcomeOf(run, 1), HasSubstr("stored a snapshot"));
  EXPECT_THAT(Shell("squeue --noheader --states=TIMEOUT"), IsEmpty()) << "it left in good time";
  ExpectAsIfUninterrupted(run);
}

TEST_F(OnSlurm, ARunWhoseWorkersCannotReachTheServerFailsWithWhatTheySaid) {
  if (!FullSize()) GTEST_SKIP() << "five jobs wait in vain; scripts/test --full runs them";
  ServeOnSlurm(
      {"--advertise", "127.0.0.1:9", "--contact-timeout", "1", "--slurm-logs", folder_.path()});
  EXPECT_THAT(Cli({"wait", Submit()}).err, ContainsRegex("failed: 5 attempts.*Connection refused"));
}

}  // namespace
}  // namespace reprise
