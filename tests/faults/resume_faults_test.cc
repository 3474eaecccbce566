#include <gmock/gmock.h>

#include <csignal>

#include "tests/files/writers.h"
#include "tests/support/sandbox.h"
#include "tests/support/scripted_attempt.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class ResumeFaults : public Sandbox {
 protected:
  // Gives an endless run an end, and compares it with one that was left alone.
  void FinishAndCompare(const std::string& run, std::vector<std::string> overrides = {}) {
    Ok({"stop", run});
    overrides.push_back(fmt::format("train.steps={}", client_.Get(run).step() + 100));
    Ok({"resume", run, overrides.back()});
    const std::string twin = Train(overrides);
    Ok({"wait", run});
    ExpectTwins(run, twin);
  }
};

TEST_F(ResumeFaults, KilledThreeTimesAfterOneSnapshotLeavesOnePointAStepAndTellsWatchers) {
  const std::string run = Submit({kEndless});
  AwaitStep(run, 100);
  Ok({"stop", run});
  const int64_t snapshot = client_.Get(run).step();
  Ok({"resume", run});
  const auto watcher = StartCli({"logs", run, "-f"});
  for (int attempt = 2; attempt <= 4; ++attempt) {
    AwaitStep(run, snapshot + 50, attempt);
    kill(WorkerOf(run), SIGKILL);
  }
  AwaitStep(run, snapshot + 1, 5);
  Ok({"stop", run});
  const std::string told = fmt::format("continuing from the snapshot at step {} ", snapshot);
  EXPECT_THAT(watcher->Wait().out,
              ContainsRegex(fmt::format("({}.*SIGKILL.*){{3}}{}", told, told)));
  const auto losses = HistoryOf(run)["train/loss"];
  EXPECT_EQ(losses.size(), client_.Get(run).step());
  EXPECT_EQ(std::bit_cast<double>(losses.back().second),
            client_.Get(run).metrics().at("train/loss"));
  FinishAndCompare(run);
}

TEST_F(ResumeFaults, KilledBeforeTheFirstSnapshotStartsAgainBesideAnotherJob) {
  const std::string run = Submit({kEndless});
  Submit({kEndless, "seed=1"});
  AwaitStep(run, 10);
  kill(WorkerOf(run), SIGKILL);
  EXPECT_EQ(AwaitStep(run, 1, 2).attempts(1).plan().start_step(), 0);
  FinishAndCompare(run);
}

TEST_F(ResumeFaults, AugmentationAndSampledReportsDrawAlikeBesideAnotherJob) {
  folder_.Write("arrays/x.npy", test::NpyFile("|u1", "(200, 4, 4)", NoiseBytes(3200, 1)));
  folder_.Write("arrays/y.npy", test::NpyFile("|u1", "(200,)", NoiseBytes(200, 2)));
  const std::vector<std::vector<std::string>> jobs = {
      {"data={train: " + (folder_.path() / "arrays").string() + "}",
       "model={inputs: {columns: x, image: {flip: true, shift: 1}}, trunk: [flatten, dropout],"
       " heads: {target: y, task: regression}}"},
      {"data={format: text, window: 4, train: " + folder_.Write("text.txt", TableCsv(500)) + "}",
       "model={inputs: {columns: text, text: characters}, trunk: [{gru: 8}],"
       " heads: {target: next, task: classification}}",
       "train.samples={length: 20}", "resources.threads=1"}};
  Submit({kEndless});
  for (const std::vector<std::string>& job : jobs) {
    std::vector<std::string> endless = job;
    endless.emplace_back(kEndless);
    const std::string run = Submit(endless);
    AwaitStep(run, 50);
    FinishAndCompare(run, job);
  }
  EXPECT_GE(ReportsOf("4").size(), 2);
}

TEST_F(ResumeFaults, AFlippedByteIsDetectedAndTheSnapshotBeforeIsUsed) {
  const std::string twin = Submit({"train.steps=200"});
  const std::string run = Submit({"train.steps=200", "checkpoint.every_steps=170"});
  Ok({"wait", twin, run});
  Ok({"server", "stop"});
  Store(home_.database()).Write(Commit::kDurable, [](Connection& db) {
    // Equal snapshots share their chunks, so the twin's is damaged too, and repaired with it.
    DamageSnapshot(db, 2, 200);
  });
  const Finished exported = Cli({"export", run, "--from", "latest", "-o", folder_.path() / "out"});
  EXPECT_EQ(exported.status, 1);
  EXPECT_THAT(exported.err, HasSubstr("checksum"));

  const Finished resumed = Cli({"resume", run, "-f"});
  EXPECT_THAT(resumed.err, ContainsRegex("step 200 is damaged.*resumes from step 1[78][09]"));
  EXPECT_THAT(Log(run), HasSubstr("step 200 is damaged"));
  EXPECT_GE(client_.Get(run).attempts(1).plan().start_step(), 170);
  ExpectTwins(run, twin);
}

TEST_F(ResumeFaults, ChangedOrMovedDataIsRefusedAndTheSameBytesElsewhereAreAccepted) {
  const std::string data = folder_.Write("table.csv", TableCsv(200));
  const std::string run = NewRun({"submit", folder_.Write("table.yaml", kTableSpec), kEndless});
  AwaitStep(run, 1);
  Ok({"stop", run});

  std::string altered = TableCsv(200);
  altered[altered.size() - 2] ^= 1;
  folder_.Write("table.csv", altered);
  EXPECT_THAT(Cli({"resume", run}).err, HasSubstr(data + " has changed"));
  std::filesystem::remove(data);
  EXPECT_THAT(Cli({"resume", run}).err, ContainsRegex("table.csv.*data.train=PATH"));
  EXPECT_EQ(client_.Get(run).attempts_size(), 1);

  Ok({"resume", run, "data.train=" + folder_.Write("moved.csv", TableCsv(200))});
  EXPECT_GT(AwaitAttempt(run, 2).plan().start_step(), 0);

  // Changed behind the back of a run that continues by itself.
  folder_.Write("moved.csv", altered);
  kill(WorkerOf(run), SIGKILL);
  EXPECT_THAT(Cli({"wait", run}).err, ContainsRegex("failed.*moved.csv"));
  EXPECT_EQ(client_.Get(run).attempts_size(), 3);
}

}  // namespace
}  // namespace reprise
