#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "core/snapshot/safetensors.h"
#include "tests/support/sandbox.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

using Submitting = Sandbox;

TEST_F(Submitting, FollowsARunWhichEveryVerbThenReads) {
  const Finished followed = Cli({"submit", spec_, "-f"});
  ASSERT_EQ(followed.status, 0) << followed;
  EXPECT_EQ(followed.out, "1\n");
  const char* const last_line = "epoch 3/3  step 189  train/accuracy .* val/accuracy .* val/loss";
  EXPECT_THAT(followed.err, ContainsRegex(last_line));
  EXPECT_EQ(followed.err.find_first_of("\r\x1b"), std::string::npos);
  EXPECT_EQ(Ok({"watch", "spirals"}), followed.err);
  EXPECT_THAT(Log("1"), ContainsRegex("queued.*running.*training.*succeeded"));

  const json run = json::parse(Ok({"show", "1", "--json"}));
  EXPECT_EQ(run["state"], "succeeded");
  EXPECT_EQ(run["step"], 189);
  EXPECT_EQ(run["epoch"], 3);
  EXPECT_EQ(run["spec"]["train"]["batch_size"], 32);
  EXPECT_GT(run["best"]["val/accuracy"], 0.5);
  EXPECT_THAT(run["attempts"][0]["build"].get<std::string>(), ContainsRegex("\\+[0-9a-f]{12}"));
  EXPECT_FALSE(run.contains("error"));
  EXPECT_EQ(json::parse(Ok({"list", "--json"}))[0]["metrics"], run["metrics"]);
  EXPECT_THAT(Ok({"list"}), ContainsRegex("1  spirals  succeeded +189"));
  EXPECT_THAT(Ok({"show", "1"}), HasSubstr("step 189 of 189, epoch 3"));

  const json points = json::parse(Ok({"metrics", "1", "train/loss", "--json"}));
  ASSERT_EQ(points.size(), 189);
  EXPECT_EQ(points[188]["value"], run["metrics"]["train/loss"]);
  EXPECT_THAT(Ok({"metrics", "1", "lr", "--csv"}),
              ContainsRegex("^name,step,value,time\nlr,1,0.01,[0-9]{10}\\.[0-9]{3}\nlr,2,"));
  EXPECT_THAT(Cli({"metrics", "1", "val/los"}).err, HasSubstr("did you mean `val/loss`"));
  EXPECT_THAT(Ok({"checkpoints", "1"}),
              ContainsRegex("step +epoch +val/accuracy.*189 +3 .*latest"));

  const std::string file = folder_.path() / "model.safetensors";
  Ok({"export", "1", "-o", file});
  const std::string bytes = FileBytes(file);
  EXPECT_THAT(ParseSafetensors(bytes).tensors,
              Contains(testing::Field(&TensorView::name, "first.weight")));
  EXPECT_EQ(Cli({"export", "1", "-o", file, "--from", "7"}).status, 1);
  EXPECT_TRUE(FileBytes(file) == bytes);

  const std::string again =
      NewRun({"submit", folder_.Write("again.yaml", Ok({"show", "1", "--spec"}))});
  Ok({"wait", again});
  ExpectTwins(again, "1");
}

TEST_F(Submitting, ABadSpecOrAMissingFileQueuesNothing) {
  const std::string misspelt =
      folder_.Write("bad.yaml", std::string(kSpiralsSpec) + "  epocs: 2\n");
  const Finished refused = Cli({"submit", misspelt});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, ContainsRegex("bad.yaml:24.*epochs"));
  const Finished missing = Cli({"submit", folder_.Write("table.yaml", kTableSpec)});
  EXPECT_EQ(missing.status, 2);
  EXPECT_THAT(missing.err, ContainsRegex("table.yaml:2.*table.csv"));
  EXPECT_EQ(Cli({"submit", spec_, "resources.threads=3"}).status, 2);
  EXPECT_EQ(Ok({"list", "--json"}), "[]\n");
}

TEST_F(Submitting, AKeyWithoutItsSectionOrAPipeForDataIsExplained) {
  EXPECT_THAT(Cli({"submit", spec_, "lr=0.1"}).err, HasSubstr("did you mean `optimizer.lr`?"));
  const Finished piped =
      Program({"sh", "-c", "echo a,b | \"$0\" init /dev/stdin --target a", Built("reprise")},
              variables_)
          .Wait();
  EXPECT_THAT(piped.err, HasSubstr("/dev/stdin: it is not a regular file"));
}

TEST_F(Submitting, RunsAsManyAtOnceAsThereAreCores) {
  for (const char* threads : {"1", "2", "1"}) {
    Submit({kEndless, std::string("resources.threads=") + threads});
  }
  const auto await_running = [&](const std::vector<int64_t>& ids) {
    for (const int64_t id : ids) AwaitAttempt(std::to_string(id), 1);
    EXPECT_EQ(client_.GetServer().running_runs(), ids.size());
  };
  await_running({1});
  Ok({"stop", "2"});
  await_running({1, 3});
  Ok({"resume", "2"});
  Ok({"stop", "1", "3", "--now"});
  await_running({2});
  EXPECT_EQ(Ok({"checkpoints", "1", "--json"}), "[]\n");
  EXPECT_EQ(Cli({"wait", "1"}).status, 1);
}

TEST_F(Submitting, CtrlCDetachesAndSaysHowToStop) {
  const auto follower = StartCli({"submit", spec_, kEndless, "-f"});
  Await("an evaluation", [&] { return follower->Err().find("val/loss") != std::string::npos; });
  kill(follower->pid(), SIGINT);
  EXPECT_THAT(follower->Wait().err, HasSubstr("`reprise stop 1`"));
  EXPECT_GT(AwaitStep("1", client_.Get("1").step() + 1).step(), 0);
}

TEST_F(Submitting, AWorkerGetsNoThreadSettingsFromTheShell) {
  variables_.insert(variables_.end(), {"OMP_NUM_THREADS=7", "MKL_NUM_THREADS=7", "KMP_BLOCKTIME=7",
                                       "ATEN_CPU_CAPABILITY=default"});
  const std::string run = Submit({kEndless});
  AwaitAttempt(run, 1);
  const std::string environment =
      Program({"cat", fmt::format("/proc/{}/environ", WorkerOf(run))}).Wait().out;
  EXPECT_NE(environment.find("ATEN_CPU_CAPABILITY=default"), std::string::npos);
  for (const char* name : {"OMP_NUM_THREADS=7", "MKL_NUM_THREADS=7", "KMP_BLOCKTIME=7"}) {
    EXPECT_EQ(environment.find(name), std::string::npos) << name;
  }
}

TEST_F(Submitting, AHostileNameStaysText) {
  const std::string name = "=1+1'; DROP TABLE runs; --\x1b[2J";
  const std::string run = Submit({R"(name="=1+1'; DROP TABLE runs; --\e[2J")"});
  Ok({"stop", "--now", name});
  EXPECT_EQ(json::parse(Ok({"show", name, "--json"}))["name"], name);
  EXPECT_THAT(Ok({"list", "--csv"}), HasSubstr("1,'=1+1"));
  for (const std::string& text : {Ok({"list"}), Ok({"list", "--csv"}), Ok({"show", run}),
                                  Ok({"show", run, "--spec"}), Cli({"show", name + "?"}).err}) {
    EXPECT_THAT(text, HasSubstr("DROP TABLE"));
    EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  }
  EXPECT_EQ(Cli({"show", "\xff"}).status, 2);
}

TEST_F(Submitting, EachVerbHasAnExampleAndWrongUsageStartsNoServer) {
  for (const std::string verb :
       {"submit",   "watch",    "logs",    "wait",        "stop",   "resume", "fork",
        "list",     "show",     "metrics", "checkpoints", "export", "init",   "predict",
        "evaluate", "generate", "delete",  "restore",     "gc",     "server"}) {
    EXPECT_THAT(Ok({verb, "--help"}), ContainsRegex("EXAMPLES:.*reprise " + verb));
    EXPECT_EQ(Cli({verb, "--no-such-option"}).status, 2) << verb;
  }
  EXPECT_EQ(Ok({"help", "sweep", "show"}), Ok({"sweep", "show", "--help"}));
  EXPECT_THAT(Cli({"lists"}).err, HasSubstr("did you mean `list`"));
  EXPECT_EQ(Cli({}).status, 2);
  EXPECT_THAT(Cli({"server", "status"}).out, StartsWith("the server is not running"));
}

}  // namespace
}  // namespace reprise
