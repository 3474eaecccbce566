#include <gmock/gmock.h>

#include <cmath>
#include <csignal>
#include <nlohmann/json.hpp>

#include "server/runs/attempts.h"
#include "tests/support/sandbox.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class WorkerFaults : public Sandbox {
 protected:
  // Starts a copy of the real server, which finds this script where its worker should be.
  void ServeWithWorker(const std::string& script, const std::vector<std::string>& options = {}) {
    namespace fs = std::filesystem;
    fs::permissions(folder_.Write("bin/reprise-worker", "#!/bin/sh\n" + script),
                    fs::perms::owner_all);
    std::vector<std::string> arguments = {folder_.path() / "bin/reprise-server", "--detach"};
    fs::copy_file(Built("reprise-server"), arguments[0]);
    arguments.insert(arguments.end(), options.begin(), options.end());
    ASSERT_EQ(Program(arguments, variables_).Wait().status, 0);
    Await("the server", [&] { return home_.ServerListens(); });
  }
};

TEST_F(WorkerFaults, AJobThatAlwaysCrashesFailsWithTheSignalAndItsLastOutput) {
  ServeWithWorker("ulimit -c 0; printf 'last words \\377\\n' >&2; kill -SEGV $$");
  const Finished followed = Cli({"submit", spec_, "-f"});
  EXPECT_EQ(followed.status, 1);
  const v1::Run run = client_.Get("1");
  EXPECT_EQ(run.attempts_size(), kMostFailures);
  EXPECT_THAT(run.error(), ContainsRegex("SIGSEGV.*last words"));
  EXPECT_THAT(followed.err, HasSubstr(run.error()));
}

TEST_F(WorkerFaults, AJobThatAlwaysHangsFails) {
  ServeWithWorker("exec sleep 600", {"--stall-timeout", "0.01"});
  EXPECT_THAT(Cli({"wait", Submit()}).err, ContainsRegex("failed: 5 attempts.*hung"));
}

TEST_F(WorkerFaults, AnAcknowledgedStopSurvivesTheServersDeath) {
  const std::string run = Submit({kEndless});
  AwaitStep(run, 1);
  const pid_t worker = WorkerOf(run);
  kill(worker, SIGSTOP);
  EXPECT_EQ(client_.Stop(run).state(), v1::RUN_STATE_STOPPING);
  KillServer();
  Await("the end of a suspended worker", [&] { return !IsAlive(worker); });
  EXPECT_THAT(Ok({"show", run}), ContainsRegex("stopped: .*no snapshot after step 0"));
  EXPECT_EQ(client_.Get(run).attempts_size(), 1);
}

TEST_F(WorkerFaults, ALossThatDivergesFailsTheRunAndKeepsThePointAndTheLastGoodSnapshot) {
  const std::string run = Submit({"optimizer.algorithm=sgd", "checkpoint.every_steps=20",
                                  "model.trunk=[{dense: 8}, {dense: 8}]",
                                  "optimizer.schedule={gate: {num_iter: 30, multiplier_2: 1e30}}"});
  EXPECT_EQ(Cli({"wait", run}).status, 1);
  const auto shown = nlohmann::json::parse(Ok({"show", run, "--json"}));
  const int64_t step = shown["step"];
  EXPECT_THAT(shown["error"].get<std::string>(),
              ContainsRegex(fmt::format("step {}.*lower", step)));
  EXPECT_EQ(shown["attempts"].size(), 1);
  EXPECT_THAT(shown["metrics"]["train/loss"].get<std::string>(), ContainsRegex("NaN|Infinity"));
  EXPECT_THAT(Ok({"metrics", run, "--csv"}),
              ContainsRegex(fmt::format("train/loss,{},-?(nan|inf),", step)));
  EXPECT_THAT(Cli({"watch", run, "--json"}).out, ContainsRegex(R"re("value":"(NaN|Infinity)")re"));
  EXPECT_EQ(client_.DownloadSnapshot(run, "latest").snapshot.summary().step(), 20);
}

TEST_F(WorkerFaults, AMonitoredValueThatIsNotFiniteMakesNoSnapshotTheBest) {
  folder_.Write("table.csv", TableCsv(100));
  const std::string spec = folder_.Write("table.yaml", kTableSpec);
  // Its loss overflows, and R² means nothing for a constant target.
  const std::string held_out = folder_.Write("far.csv", "a,b,y\n3e38,-3e38,3\n2,3,3\n");
  for (const std::string monitor : {"val/loss", "val/r2"}) {
    const v1::Run run = client_.Get(
        NewRun({"submit", spec, "data.validation=" + held_out, "train.monitor=" + monitor, "-f"}));
    EXPECT_FALSE(std::isfinite(run.metrics().at(monitor))) << monitor;
    EXPECT_THAT(run.best(), testing::IsEmpty()) << monitor;
  }
}

TEST_F(WorkerFaults, FaultyDataFailsTheRunWithoutARetry) {
  folder_.Write("table.csv", TableCsv(100) + "1,2\n");
  const Finished followed = Cli({"submit", folder_.Write("table.yaml", kTableSpec), "-f"});
  EXPECT_EQ(followed.status, 1);
  EXPECT_THAT(followed.err, ContainsRegex("failed: .*table.csv"));
  EXPECT_EQ(client_.Get("1").attempts_size(), 1);
}

}  // namespace
}  // namespace reprise
