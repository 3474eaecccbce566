#include "common/rpc/protocol.h"
#include "server/runs/held_snapshot.h"
#include "server/runs/upkeep.h"
#include "tests/server/store_fixture.h"

namespace reprise {
namespace {

class SnapshotsTest : public StoreTest {
 protected:
  SnapshotsTest() { attempt_.Start(); }

  void StepAndStore(int64_t best_step = 0, const std::string& bytes = "") {
    attempt_.Log({1});
    attempt_.Snapshot(best_step, bytes);
  }

  std::vector<int64_t> Steps() {
    return store_.Read(
        [](Connection& db) { return db.Integers("SELECT step FROM snapshots ORDER BY id"); });
  }

  const int64_t id_ = SubmitSpirals(store_);
  ScriptedAttempt attempt_{store_, id_};
};

TEST_F(SnapshotsTest, KeepsTheLastTwoAndTheBestThatEachNames) {
  for (const int64_t best : {1, 2, 2, 2, 2}) StepAndStore(best);
  EXPECT_THAT(Steps(), ElementsAre(2, 4, 5));
  StepAndStore(6);
  EXPECT_THAT(Steps(), ElementsAre(2, 5, 6));
  StepAndStore(6);
  EXPECT_THAT(Steps(), ElementsAre(6, 7));
  EXPECT_EQ(Count("chunks"), 2);
  EXPECT_EQ(HoldSnapshot(store_, id_, "").step(), 6);
  EXPECT_EQ(HoldSnapshot(store_, id_, "latest").step(), 7);
  EXPECT_TRUE(Refuses(Code::kNotFound, "checkpoints", [&] { HoldSnapshot(store_, id_, "3"); }));
  EXPECT_TRUE(
      Refuses(Code::kInvalidArgument, "`best`", [&] { HoldSnapshot(store_, id_, "bset"); }));
}

TEST_F(SnapshotsTest, SharesEqualChunks) {
  const std::string frozen = NoiseBytes(kPayloadBytes, 1);
  StepAndStore(0, frozen + "one head");
  StepAndStore(0, frozen + "another");
  EXPECT_EQ(Count("chunks"), 3);
  EXPECT_TRUE(BytesOf(store_, HoldSnapshot(store_, id_, "1").blob) == frozen + "one head");
}

TEST_F(SnapshotsTest, AHeldSnapshotOutlivesPruning) {
  StepAndStore(0, "the first");
  HeldSnapshot held = HoldSnapshot(store_, id_, "1");
  StepAndStore();
  StepAndStore();
  EXPECT_THAT(Steps(), ElementsAre(2, 3));
  EXPECT_EQ(BytesOf(store_, held.blob), "the first");
  held.blob.reset();
  store_.blobs().Collect();
  EXPECT_EQ(Count("chunks"), 2);
}

TEST_F(SnapshotsTest, AnUploadHoldsItsChunksAndAnAbandonedOneIsCollected) {
  BlobHold upload;
  for (int i = 0; i < 20; ++i) {
    store_.blobs().Append(upload, std::to_string(i % 10));
    CollectGarbage(store_);
  }
  EXPECT_EQ(BytesOf(store_, upload), "01234567890123456789");
  upload.reset();
  CollectGarbage(store_);
  EXPECT_EQ(Count("chunks") + Count("blobs") + Count("blob_chunks"), 0);
}

TEST_F(SnapshotsTest, TheNextUploadRepairsADamagedChunk) {
  StepAndStore(0, "frozen weights");
  Damage(id_, 1);
  const BlobHold first = HoldSnapshot(store_, id_, "1").blob;
  EXPECT_TRUE(Refuses(Code::kDataLoss, "checksum", [&] { BytesOf(store_, first); }));
  StepAndStore(0, "frozen weights");
  EXPECT_EQ(BytesOf(store_, first), "frozen weights");
}

TEST_F(SnapshotsTest, WithNoneWholeTheRunFailsRatherThanStartAfresh) {
  StepAndStore();
  StepAndStore();
  attempt_.End(AttemptEnd::kCrashed);
  Damage(id_, 1);
  Damage(id_, 2);
  EXPECT_TRUE(Refuses(Code::kDataLoss, "step 2, 1", [&] { ScriptedAttempt(store_, id_).Start(); }));
  EXPECT_EQ(RunNow(id_).state(), v1::RUN_STATE_FAILED);
  EXPECT_TRUE(Refuses(Code::kDataLoss, "no whole snapshot", [&] { ResumeFrom(id_); }));
}

TEST_F(SnapshotsTest, ADamagedBestIsWithheldFromTheWorker) {
  StepAndStore(1);
  StepAndStore(1);
  attempt_.End(AttemptEnd::kCrashed);
  ScriptedAttempt second(store_, id_);
  EXPECT_TRUE(second.work().inputs.contains(kBestInput));
  second.End(AttemptEnd::kCrashed);
  Damage(id_, 1);
  const ScriptedAttempt third(store_, id_);
  EXPECT_EQ(third.start_step(), 2);
  EXPECT_FALSE(third.work().inputs.contains(kBestInput));
}

TEST_F(SnapshotsTest, CollectingARunLeavesNoRowOfIt) {
  StepAndStore(1);
  attempt_.End(AttemptEnd::kFinished);
  Delete(store_, "1");
  EXPECT_EQ(CollectGarbage(store_).removed_runs(), 1);
  for (const char* table : {"runs", "run_details", "attempts", "events", "series", "blocks",
                            "block_data", "snapshots", "blobs", "chunks", "doubtful_blobs"}) {
    EXPECT_EQ(Count(table), 0) << table;
  }
  EXPECT_EQ(SubmitSpirals(store_), 2);
}

}  // namespace
}  // namespace reprise
