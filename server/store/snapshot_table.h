#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reprise/v1/run.pb.h"
#include "server/db/connection.h"
#include "server/store/attempt_table.h"

namespace reprise {

struct SnapshotRecord {
  v1::SnapshotInfo info;
  int64_t blob_id = 0;
  int64_t best_id = 0;  // The best snapshot that this one names, which may be itself, or 0.
  bool final = false;   // The run finished here.

  int64_t step() const { return info.summary().step(); }
};

// A run's snapshots, as one transaction sees them.
class RunSnapshots {
 public:
  RunSnapshots(Connection& db, int64_t run_id) : db_(db), run_id_(run_id), lineage_(db, run_id) {}

  // Each is empty where there is none. The latest is never superseded; the best is the one it
  // names.
  std::optional<SnapshotRecord> Latest() const { return ById(latest_id_); }
  std::optional<SnapshotRecord> Best() const { return ById(best_id_); }
  std::optional<SnapshotRecord> ById(int64_t id) const;

  // By `latest`, `best` or a step; by "" the best, or else the latest. Throws kNotFound.
  SnapshotRecord Find(const std::string& checkpoint) const;

  // The ids of those that are not superseded, latest first, as far back as asked.
  std::vector<int64_t> Visible(int64_t limit = -1) const;
  // In the order in which they were stored.
  std::vector<SnapshotRecord> After(int64_t id, int64_t limit) const;

  // These leave Latest and Best as they were when this object was made.
  void Add(int64_t attempt, const v1::SnapshotSummary& summary, int64_t blob_id);
  void Pin(int64_t id);
  // Superseded or not, since a step is the only name that a superseded one has.
  void UnpinAllAt(int64_t step);
  void MarkFinal(int64_t id);
  // Deletes all but this many of the latest, the pinned, and the best that each of those names.
  void Prune(int64_t keep);

 private:
  // The newest at a step that is not superseded, or else with `any` the newest at all; or 0.
  int64_t IdAtStep(int64_t step, bool any) const;
  int64_t LatestId() const;
  int64_t BestNamedBy(int64_t id) const;

  Connection& db_;
  int64_t run_id_;
  Lineage lineage_;
  int64_t latest_id_ = LatestId();
  int64_t best_id_ = BestNamedBy(latest_id_);
};

// Copies the best snapshot's figures to where queries read them. Call it once that may have
// changed.
void IndexBest(Connection& db, int64_t run_id);

// Other runs' snapshots that a run reads at step 0, as blobs under the names of a worker's inputs.
void AddRunInput(Connection& db, int64_t run_id, const std::string& name, int64_t blob_id);
std::map<std::string, int64_t> LoadRunInputs(Connection& db, int64_t run_id);
void ReleaseRunInputs(Connection& db, int64_t run_id);

}  // namespace reprise
