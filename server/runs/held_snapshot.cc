#include "server/runs/held_snapshot.h"

#include <fmt/ranges.h>

namespace reprise {
namespace {

std::optional<HeldSnapshot> HoldById(Store& store, int64_t run_id, int64_t snapshot_id) {
  return store.Write(Commit::kLazy, [&](Connection& db) -> std::optional<HeldSnapshot> {
    const auto record = RunSnapshots(db, run_id).ById(snapshot_id);
    if (!record) return std::nullopt;
    return HeldSnapshot{*record, store.blobs().Hold(record->blob_id)};
  });
}

}  // namespace

HeldSnapshot HoldSnapshot(Store& store, int64_t run_id, const std::string& checkpoint) {
  return store.Write(Commit::kLazy, [&](Connection& db) {
    const SnapshotRecord record = RunSnapshots(db, run_id).Find(checkpoint);
    return HeldSnapshot{record, store.blobs().Hold(record.blob_id)};
  });
}

std::optional<HeldSnapshot> HoldIfWhole(Store& store, int64_t run_id, int64_t snapshot_id) {
  auto snapshot = HoldById(store, run_id, snapshot_id);
  if (snapshot && !store.blobs().IsWhole(snapshot->blob)) snapshot.reset();
  return snapshot;
}

ResumePoint FindResumePoint(Store& store, int64_t run_id, int64_t chosen_id) {
  const std::vector<int64_t> candidates =
      chosen_id != 0
          ? std::vector{chosen_id}
          : store.Read([&](Connection& db) { return RunSnapshots(db, run_id).Visible(); });
  ResumePoint point;
  for (const int64_t id : candidates) {
    point.snapshot = HoldById(store, run_id, id);
    if (!point.snapshot) throw Error(Code::kAborted, "run {} changed meanwhile; try again", run_id);
    if (store.blobs().IsWhole(point.snapshot->blob)) return point;
    point.damaged_steps.push_back(point.snapshot->step());
  }
  if (candidates.empty()) return point;
  throw Error(Code::kDataLoss,
              "run {} has no whole snapshot to continue from: the checksum fails at step {}",
              run_id, fmt::join(point.damaged_steps, ", "));
}

}  // namespace reprise
