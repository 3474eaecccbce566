#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "server/store/store.h"
#include "tests/support/sandbox.h"
#include "tests/support/scripted_attempt.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using Upkeep = Sandbox;

TEST_F(Upkeep, EditsAndPinsOutlastTrainingAndShowTellsTheLineage) {
  const std::string run = Train({"tags=[old]", "checkpoint.keep=1"});
  EXPECT_EQ(Ok({"tag", run, "a", "b", "a"}), "old\na\nb\n");
  EXPECT_EQ(Ok({"tag", run, "--remove", "old"}), "a\nb\n");
  Ok({"note", run, "first"});
  EXPECT_EQ(Ok({"note", run, "second"}), "first\nsecond\n");
  Ok({"rename", run, "keeper", "--experiment", "paper"});
  EXPECT_EQ(Cli({"rename", run, "12"}).status, 2);
  Ok({"pin", "keeper", "--from", "latest"});
  Ok({"resume", "keeper", "train.epochs=9", "-f"});
  EXPECT_THAT(Ok({"checkpoints", run}), ContainsRegex(" 189 [^\n]*pinned"));

  const std::string fork = NewRun({"fork", run, "optimizer.lr=0.02", "train.epochs=1", "-f"});
  EXPECT_THAT(Ok({"show", run}),
              ContainsRegex("first\n +second.*fork +run 2 .*attempt.*snapshots"));
  EXPECT_THAT(Ok({"show", fork}), HasSubstr("run 1 at step 567 (keeper)"));
  EXPECT_THAT(
      Ok({"compare", run, fork}),
      ContainsRegex("succeeded\n\noptimizer.lr +0.01 +0.02\ntrain.epochs +9 +1\n\n.*val/loss"));
  const auto found = nlohmann::json::parse(
      Ok({"list", "--json", "--where",
          "tag = b and tag != old and notes ~ *second and experiment = paper"}));
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(nlohmann::json::parse(Ok({"list", "--json", "--columns", "val/loss"}))[1]["val/loss"],
            found[0]["best"]["val/loss"]);

  Ok({"pin", run, "--from", "189", "--remove"});
  Ok({"resume", run, "train.epochs=10", "-f"});
  EXPECT_EQ(Cli({"pin", run, "--from", "189"}).status, 1);
  Ok({"delete", run});
  EXPECT_THAT(Ok({"show", fork}), HasSubstr("run 1 at step 567 (deleted)"));
  EXPECT_EQ(Ok({"list", "--deleted", "--sort", "val/loss", "--columns", "name", "--csv"}),
            "name\nkeeper\n");
}

TEST_F(Upkeep, ARunResumesExactlyFromABackupTakenWhileItTrained) {
  {
    // Large enough for the copy to take many turns with the job's writes.
    Store store(home_.database());
    ScriptedAttempt bulk(store, SubmitSpirals(store));
    bulk.Start();
    bulk.Log({1});
    bulk.Snapshot(0, NoiseBytes(30'000'000, 1));
    bulk.End(AttemptEnd::kFinished);
  }
  const std::string run = Submit({kEndless, "checkpoint.every_steps=20"});
  Await("a snapshot", [&] { return !client_.ListSnapshots(run).empty(); });
  const std::filesystem::path file = folder_.path() / "copy.db";
  Ok({"backup", file});
  EXPECT_THAT(Cli({"backup", file}).err, HasSubstr("never overwrites"));
  EXPECT_THAT(Cli({"backup", folder_.path() / "absent/copy.db"}).err, HasSubstr("No such file"));
  EXPECT_THAT(Ok({"check"}), HasSubstr("sound"));

  KillServer();
  for (const char* suffix : {"", "-wal", "-shm"})
    std::filesystem::remove(home_.database().string() + suffix);
  std::filesystem::copy_file(file, home_.database());
  EXPECT_THAT(Ok({"check"}), HasSubstr("sound"));
  EXPECT_GT(AwaitAttempt(run, 2).plan().start_step(), 0);
  Ok({"stop", run});
  const std::string end = fmt::format("train.steps={}", client_.Get(run).step() + 30);
  Ok({"resume", run, end, "-f"});
  ExpectTwins(run, Train({end}));
}

TEST_F(Upkeep, CheckNamesEachDamagedPart) {
  Train();
  Ok({"server", "stop"});
  Store(home_.database()).Write(Commit::kDurable, [](Connection& db) {
    DamageSnapshot(db, 1, 189);
    db.Script(
        "UPDATE block_data SET bytes = unhex(substr(hex(bytes), 1, length(bytes) * 2 - 2) || '42')"
        " WHERE id IN (SELECT data_id FROM blocks JOIN metric_names ON name_id = id"
        "  WHERE name = 'train/loss')");
  });
  const Finished checked = Cli({"check"});
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.out, HasSubstr("run 1: the snapshot at step 189 fails its checksum"));
  EXPECT_THAT(checked.out,
              HasSubstr(R"(run 1, metric "train/loss": the points of steps 1 to 189)"));
  EXPECT_EQ(nlohmann::json::parse(Cli({"check", "--json"}).out)["problems"].size(), 2U);
}

}  // namespace
}  // namespace reprise
