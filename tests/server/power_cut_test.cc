#include "server/runs/held_snapshot.h"
#include "server/runs/upkeep.h"
#include "server/store/verify.h"
#include "tests/server/recording_disk.h"
#include "tests/server/store_fixture.h"
#include "tests/support/program.h"

namespace reprise {
namespace {

// What the store had acknowledged of one run by some moment.
struct Promise {
  int64_t snapshot_step = 0;
  int64_t logged_steps = 0;  // Not promised to outlast a power cut.
  bool stopped = false;
  bool deleted = false;
};
using Promises = std::map<int64_t, Promise>;

std::string SnapshotAt(int64_t run, int64_t step) { return NoiseBytes(60'000, run * 1000 + step); }

// Makes a store, trains and stops three runs, and collects one. Returns each moment's promises.
std::map<size_t, Promises> LiveThrough(const RecordingDisk& disk) {
  const test::Scratch folder;
  std::map<size_t, Promises> history = {{0, {}}};
  Promises now;
  Store store(folder.path() / "reprise.db");
  const auto acknowledged = [&] { history[disk.Now()] = now; };
  for (int turn = 0; turn < 3; ++turn) {
    const int64_t id = SubmitSpirals(store);
    Promise& run = now[id];
    acknowledged();
    ScriptedAttempt attempt(store, id);
    attempt.Start();
    for (int stretch = 1; stretch <= 8; ++stretch) {
      attempt.Log(Counting(20, attempt.step() + 1));
      run.logged_steps = attempt.step();
      acknowledged();
      if (stretch % 2 != 0) continue;
      attempt.Snapshot(0, SnapshotAt(id, attempt.step()));
      run.snapshot_step = attempt.step();
      acknowledged();
    }
    Stop(store, std::to_string(id));
    run.stopped = true;
    acknowledged();
    attempt.End(AttemptEnd::kInterrupted);
    if (turn != 1) continue;
    // From here on the run may be gone, but until the reply it may as well be there.
    now.erase(id);
    acknowledged();
    Delete(store, std::to_string(id));
    now[id].deleted = true;
    acknowledged();
    CollectGarbage(store);
  }
  return history;
}

// Returns the number of logged steps that the cut took.
int64_t ExpectKept(Store& store, int64_t id, const Promise& promise) {
  if (promise.deleted) {
    EXPECT_EQ(store.Read([&](Connection& db) {
      return db.Integer("SELECT count(*) FROM runs WHERE id = ? AND NOT deleted", id);
    }),
              0);
    return 0;
  }
  const v1::Run run = store.Read([&](Connection& db) { return Describe(db, id); });
  if (promise.stopped) {
    EXPECT_THAT(run.state(), testing::AnyOf(v1::RUN_STATE_STOPPING, v1::RUN_STATE_STOPPED));
  }
  const ResumePoint point = FindResumePoint(store, id, 0);
  const int64_t step = point.snapshot ? point.snapshot->step() : 0;
  EXPECT_GE(step, promise.snapshot_step);
  if (point.snapshot) {
    EXPECT_TRUE(BytesOf(store, point.snapshot->blob) == SnapshotAt(id, step));
  }
  const std::vector<double> values = Values(store, id);
  EXPECT_GE(std::ssize(values), step);
  EXPECT_EQ(values, Counting(std::ssize(values), 1));
  return std::max<int64_t>(0, promise.logged_steps - std::ssize(values));
}

TEST(PowerCut, AtAnyMomentLeavesTheStoreWholeWithAllThatWasAcknowledged) {
  const RecordingDisk disk;
  const std::map<size_t, Promises> history = LiveThrough(disk);
  const size_t end = disk.Now();
  Random random(1, "power cut");
  // Right after each reply with nothing unsynced left, and then anywhere with some of it.
  std::vector<std::pair<size_t, double>> cuts;
  cuts.reserve(history.size());
  for (const auto& [moment, promises] : history) cuts.emplace_back(moment, 0);
  for (int i = 0; i < (FullSize() ? 3000 : 100); ++i) {
    cuts.emplace_back(random.Below(static_cast<int64_t>(end)), i % 2 == 0 ? 0.5 : 0.97);
  }
  int64_t steps_lost = 0;
  for (const auto& [moment, chance] : cuts) {
    SCOPED_TRACE(fmt::format("cut at change {} of {}, with a chance of {}", moment, end, chance));
    const test::Scratch folder;
    disk.WriteRemains(moment, chance, random, folder.path());
    Store store(folder.path() / "reprise.db");
    ASSERT_THAT(Verify(store).problems(), testing::IsEmpty());
    for (const auto& [id, promise] : std::prev(history.upper_bound(moment))->second) {
      steps_lost += ExpectKept(store, id, promise);
    }
  }
  EXPECT_GT(steps_lost, 0) << "no cut took anything, so none was tested";
}

}  // namespace
}  // namespace reprise
