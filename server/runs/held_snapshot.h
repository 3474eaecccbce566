#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/store/snapshot_table.h"
#include "server/store/store.h"

namespace reprise {

// A snapshot whose bytes stay readable while this lives, even if it is pruned.
struct HeldSnapshot : SnapshotRecord {
  BlobHold blob;
};

// As RunSnapshots::Find.
HeldSnapshot HoldSnapshot(Store& store, int64_t run_id, const std::string& checkpoint);

// The snapshot with this id, if it exists and passes its checksums.
std::optional<HeldSnapshot> HoldIfWhole(Store& store, int64_t run_id, int64_t snapshot_id);

// Where a run continues from.
struct ResumePoint {
  std::optional<HeldSnapshot> snapshot;  // Empty only for a run that has none.
  std::vector<int64_t> damaged_steps;    // Of the later snapshots.
};

// The chosen snapshot, or for 0 the latest that is whole. Throws kDataLoss where there are
// snapshots and none will do: a run never falls back on a fresh model.
ResumePoint FindResumePoint(Store& store, int64_t run_id, int64_t chosen_id);

}  // namespace reprise
