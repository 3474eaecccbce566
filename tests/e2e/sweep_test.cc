#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/support/sandbox.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Sweeping : public Sandbox {
 protected:
  nlohmann::json Shown() const {
    return nlohmann::json::parse(Ok({"sweep", "show", "1", "--json"}));
  }

  // Nine trials, with rungs after 1 and 3 of 9 epochs.
  void StartHalving() const {
    Ok({"sweep", spec_, "optimizer.lr=loguniform(1e-4,1e-1)", "train.batch_size=choice(32,64)",
        "train.epochs=9", "optimizer.schedule=cosine", "--trials", "9", "--asha"});
  }

  void ExpectWinnerEqualsALoneRun() {
    const nlohmann::json trials = Shown()["trials"];
    const auto winner = std::ranges::find_if(
        trials, [](const nlohmann::json& trial) { return trial["state"] == "succeeded"; });
    ASSERT_NE(winner, trials.end());
    std::vector<std::string> overrides = {"train.epochs=9", "optimizer.schedule=cosine"};
    for (const auto& [key, value] : (*winner)["parameters"].items())
      overrides.push_back(key + "=" + value.dump());
    ExpectTwins((*winner)["id"].dump(), Train(overrides));
  }
};

TEST_F(Sweeping, TrialsPauseExactlyAtRungsAndRepeatNoStep) {
  StartHalving();
  EXPECT_THAT(Ok({"sweep", "watch", "1"}),
              ContainsRegex("rank +id +state +step +val/loss +optimizer.lr.*pausing saved"));
  const nlohmann::json sweep = Shown();
  EXPECT_GE(sweep["counts"]["paused"], 4);
  for (const nlohmann::json& trial : sweep["trials"]) {
    const v1::Run run = client_.Get(trial["id"].dump());
    EXPECT_EQ(trial["value"], run.best().at("val/loss"));
    const std::vector<int64_t> epochs = {0, 1, 3, 9};
    for (int i = 0; i < run.attempts_size(); ++i) {
      const v1::TrainingPlan& plan = run.attempts(i).plan();
      EXPECT_EQ(plan.start_step(), epochs.at(i) * plan.steps_per_epoch());
      EXPECT_EQ(run.attempts(i).end_step(), epochs.at(i + 1) * plan.steps_per_epoch());
    }
  }
  ExpectWinnerEqualsALoneRun();
  const std::string best = Ok({"list", "--where", "sweep = 1", "--sort", "val/loss", "--json"});
  EXPECT_EQ(nlohmann::json::parse(best).size(), 9);
  EXPECT_EQ(nlohmann::json::parse(best)[0]["id"], sweep["best"]["id"]);
}

TEST_F(Sweeping, OutlastsAStopAndKilledServers) {
  StartHalving();
  const auto watcher = StartCli({"sweep", "wait", "1"});
  for (const int64_t steps : {100, 400}) {
    Await("steps", [&] { return client_.GetSweep(1).sweep().steps() >= steps; });
    KillServer();
    Ok({"server", "start"});
  }
  EXPECT_EQ(watcher->Wait().status, 0);
  EXPECT_EQ(Shown()["counts"]["stopped"], 0);
  ExpectWinnerEqualsALoneRun();

  Ok({"sweep", spec_, "seed=range(0,3)", kEndless});
  AwaitStep("11", 1);
  EXPECT_THAT(Cli({"sweep", "delete", "2"}).err, HasSubstr("sweep stop 2"));
  EXPECT_THAT(Cli({"sweep", "stop", "2"}).err, HasSubstr("sweep 2 stopped: 3 stopped"));
  const int64_t step = client_.Get("11").step();
  KillServer();
  EXPECT_EQ(Cli({"sweep", "wait", "2"}).status, 1);
  Ok({"sweep", "resume", "2"});
  EXPECT_EQ(AwaitAttempt("11", 2).plan().start_step(), step);
  Ok({"sweep", "priority", "2", "-3"});
  EXPECT_EQ(client_.Get("13").priority(), -3);
  Ok({"sweep", "stop", "2", "--now"});
  Ok({"sweep", "delete", "2"});
  EXPECT_THAT(Ok({"sweep", "list", "--csv"}),
              ContainsRegex("created\n1,spirals,succeeded,[^\n]*\n$"));
  EXPECT_THAT(Cli({"sweep", "restore", "2"}).err, HasSubstr("sweep 2 stopped: 3 stopped"));
  EXPECT_EQ(client_.Get("13").priority(), -3);
  Ok({"sweep", "delete", "2"});
  Ok({"gc"});
  EXPECT_THAT(Cli({"sweep", "restore", "2"}).err, HasSubstr("there is no sweep 2"));
  EXPECT_THAT(Cli({"sweep", "shw", "2"}).err, HasSubstr("did you mean `show`?"));
}

TEST_F(Sweeping, APreviewListsWhatWouldRunAndADivergedTrialComesLast) {
  std::vector<std::string> command = {"sweep",
                                      spec_,
                                      "optimizer.algorithm=sgd",
                                      "optimizer.lr=choice(1e30, 1E-2)",
                                      "experiment=choice(=1,010)",
                                      "--metric",
                                      "last.val/accuracy",
                                      "--preview",
                                      "--csv"};
  EXPECT_EQ(Ok(command),
            "trial,optimizer.lr,experiment\n1,1e30,'=1\n2,1e30,010\n3,0.01,'=1\n4,0.01,010\n");
  EXPECT_EQ(Ok({"list", "--json"}), "[]\n");
  command.pop_back();
  command.back() = "-f";
  EXPECT_EQ(Ok(command), "1\n");
  EXPECT_THAT(Ok({"sweep", "show", "1", "--csv"}),
              ContainsRegex("\n1,3,succeeded.*\n2,4,succeeded.*\n,1,failed,[0-9]+,,"));
  EXPECT_EQ(
      Cli({"sweep", spec_, "optimizer.algorithm=sgd", "optimizer.lr=choice(1e30)", "-f"}).status,
      1);
  EXPECT_EQ(Cli({"sweep", spec_, "optimizer.lrr=choice(1)"}).status, 2);
  EXPECT_EQ(Cli({"sweep"}).status, 2);
  EXPECT_THAT(Cli({"sweep", spec_, "optimizer=choice({algorithm: sgd})", "optimizer.lr=0.5"}).err,
              HasSubstr("would be lost"));
}

TEST_F(Sweeping, PathsAmongTheValuesStartFromTheWorkingFolder) {
  folder_.Write("table.csv", TableCsv(50));
  const std::filesystem::path other = folder_.Write("other.csv", TableCsv(80));
  Ok({"sweep", folder_.Write("table.yaml", kTableSpec),
      fmt::format("data.train=choice({})", std::filesystem::relative(other).string()), "-f"});
  EXPECT_EQ(client_.Get("1").spec().data().train(0), std::filesystem::canonical(other));
}

TEST_F(Sweeping, AForkedWorkerIsSignalledAndEndsLikeAnyOther) {
  // Jobs that follow closely on one another are forked from a process that stays loaded.
  Ok({"sweep", spec_, "seed=range(0,6)", "train.steps=1", "-f"});
  const std::string run = Submit({kEndless});
  AwaitStep(run, 1);
  kill(WorkerOf(run), SIGKILL);
  EXPECT_THAT(AwaitAttempt(run, 2).attempts(0).outcome(), HasSubstr("SIGKILL"));
  const pid_t worker = WorkerOf(run);
  kill(worker, SIGSTOP);
  KillServer();
  Await("the end of the worker", [&] { return !IsAlive(worker); });
}

}  // namespace
}  // namespace reprise
