#include "server/store/snapshot_table.h"

#include <absl/strings/numbers.h>

#include <set>

#include "common/os/clock.h"
#include "core/base/text.h"
#include "server/store/metric_table.h"

namespace reprise {

std::optional<SnapshotRecord> RunSnapshots::ById(int64_t id) const {
  Rows row = db_.Query(
      "SELECT attempt, record, size, create_time, pinned, blob_id, best_id, final"
      " FROM snapshots JOIN blobs ON blobs.id = blob_id WHERE snapshots.id = ? AND run_id = ?",
      id, run_id_);
  if (!row.Next()) return std::nullopt;
  SnapshotRecord record{
      .blob_id = row.Integer(5), .best_id = row.Integer(6), .final = row.Integer(7) != 0};
  v1::SnapshotInfo& info = record.info;
  info.set_id(id);
  info.set_attempt(row.Integer(0));
  *info.mutable_summary() = row.Record<v1::SnapshotSummary>(1);
  info.set_size(row.Integer(2));
  info.set_create_time_ms(row.Integer(3));
  info.set_pinned(row.Integer(4) != 0);
  info.set_latest(id == latest_id_);
  info.set_best(id == best_id_);
  info.set_superseded(!lineage_.Contains(info.attempt(), record.step()));
  return record;
}

SnapshotRecord RunSnapshots::Find(const std::string& checkpoint) const {
  int64_t id = 0;
  if (int64_t step = 0; absl::SimpleAtoi(checkpoint, &step)) {
    id = IdAtStep(step, /*any=*/true);
  } else if (checkpoint == "best") {
    id = best_id_;
  } else if (checkpoint == "latest" || checkpoint.empty()) {
    id = checkpoint.empty() && best_id_ != 0 ? best_id_ : latest_id_;
  } else {
    throw Invalid("{} is not a checkpoint; give `latest`, `best` or a step", Quoted(checkpoint));
  }
  if (auto found = ById(id)) return std::move(*found);
  if (latest_id_ == 0) throw Error(Code::kNotFound, "run {} has no snapshot yet", run_id_);
  throw Error(Code::kNotFound,
              "run {0} has no snapshot `{1}`; `reprise checkpoints {0}` lists them", run_id_,
              checkpoint);
}

std::vector<int64_t> RunSnapshots::Visible(int64_t limit) const {
  std::vector<int64_t> ids;
  Rows rows = db_.Query(
      "SELECT id, attempt, step FROM snapshots WHERE run_id = ? ORDER BY step DESC, id DESC",
      run_id_);
  while (std::ssize(ids) != limit && rows.Next()) {
    if (lineage_.Contains(rows.Integer(1), rows.Integer(2))) ids.push_back(rows.Integer(0));
  }
  return ids;
}

std::vector<SnapshotRecord> RunSnapshots::After(int64_t id, int64_t limit) const {
  std::vector<SnapshotRecord> records;
  for (const int64_t next :
       db_.Integers("SELECT id FROM snapshots WHERE run_id = ? AND id > ? ORDER BY id LIMIT ?",
                    run_id_, id, limit)) {
    if (auto record = ById(next)) records.push_back(std::move(*record));
  }
  return records;
}

void RunSnapshots::Add(int64_t attempt, const v1::SnapshotSummary& summary, int64_t blob_id) {
  const int64_t id = db_.Insert(
      "INSERT INTO snapshots (run_id, attempt, step, blob_id, best_id, create_time, record)"
      " VALUES (?, ?, ?, ?, 0, ?, ?)",
      run_id_, attempt, summary.step(), blob_id, NowMs(), Bytes{summary.SerializeAsString()});
  if (summary.best_step() > 0) {
    db_.Execute("UPDATE snapshots SET best_id = ? WHERE id = ?",
                IdAtStep(summary.best_step(), /*any=*/false), id);
  }
}

void RunSnapshots::Pin(int64_t id) {
  db_.Execute("UPDATE snapshots SET pinned = 1 WHERE id = ?", id);
}

void RunSnapshots::UnpinAllAt(int64_t step) {
  db_.Execute("UPDATE snapshots SET pinned = 0 WHERE run_id = ? AND step = ?", run_id_, step);
}

void RunSnapshots::MarkFinal(int64_t id) {
  db_.Execute("UPDATE snapshots SET final = 1 WHERE id = ?", id);
}

void RunSnapshots::Prune(int64_t keep) {
  std::set<int64_t> kept;
  for (const auto& ids :
       {Visible(keep),
        db_.Integers("SELECT id FROM snapshots WHERE run_id = ? AND pinned", run_id_)}) {
    for (const int64_t id : ids) kept.insert({id, BestNamedBy(id)});
  }
  for (const int64_t id : db_.Integers("SELECT id FROM snapshots WHERE run_id = ?", run_id_)) {
    if (!kept.contains(id)) db_.Execute("DELETE FROM snapshots WHERE id = ?", id);
  }
}

int64_t RunSnapshots::IdAtStep(int64_t step, bool any) const {
  int64_t superseded = 0;
  Rows rows =
      db_.Query("SELECT id, attempt FROM snapshots WHERE run_id = ? AND step = ? ORDER BY id DESC",
                run_id_, step);
  while (rows.Next()) {
    if (lineage_.Contains(rows.Integer(1), step)) return rows.Integer(0);
    if (any && superseded == 0) superseded = rows.Integer(0);
  }
  return superseded;
}

int64_t RunSnapshots::LatestId() const {
  const std::vector<int64_t> ids = Visible(1);
  return ids.empty() ? 0 : ids[0];
}

int64_t RunSnapshots::BestNamedBy(int64_t id) const {
  return db_.Integer("SELECT best_id FROM snapshots WHERE id = ?", id).value_or(0);
}

void IndexBest(Connection& db, int64_t run_id) {
  const SnapshotRecord best = RunSnapshots(db, run_id).Best().value_or(SnapshotRecord());
  SaveBestValues(db, run_id, best.info.summary().metrics());
}

void AddRunInput(Connection& db, int64_t run_id, const std::string& name, int64_t blob_id) {
  db.Execute("INSERT INTO run_inputs VALUES (?, ?, ?) ON CONFLICT DO NOTHING", run_id, name,
             blob_id);
}

std::map<std::string, int64_t> LoadRunInputs(Connection& db, int64_t run_id) {
  std::map<std::string, int64_t> inputs;
  Rows rows = db.Query("SELECT name, blob_id FROM run_inputs WHERE run_id = ?", run_id);
  while (rows.Next()) inputs[rows.Text(0)] = rows.Integer(1);
  return inputs;
}

void ReleaseRunInputs(Connection& db, int64_t run_id) {
  db.Execute("DELETE FROM run_inputs WHERE run_id = ?", run_id);
}

}  // namespace reprise
