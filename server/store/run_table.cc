#include "server/store/run_table.h"

#include <absl/strings/numbers.h>
#include <fmt/ranges.h>

#include "core/base/text.h"
#include "server/store/queue_table.h"
#include "server/store/sweep_table.h"

namespace reprise {
namespace {

Error NoSuchRun(int64_t id) {
  return {Code::kNotFound, "there is no run {}; `reprise list` shows the runs", id};
}

}  // namespace

int64_t InsertRun(Connection& db, const std::string& request_id) {
  return db.Insert("INSERT INTO runs (request_id) VALUES (nullif(?, ''))", request_id);
}

void SaveRun(Connection& db, const RunRecord& record) {
  const v1::Run& run = record.run;
  db.Execute(
      "UPDATE runs SET name = ?, experiment = ?, state = ?, deleted = ?, step = ?, outside = ?,"
      " steps_per_epoch = nullif(?, 0), parent = nullif(?, 0),"
      " create_time = ?, start_time = nullif(?, 0), end_time = nullif(?, 0), notes = nullif(?, '')"
      " WHERE id = ?",
      run.name(), run.experiment(), run.state(), run.has_delete_time_ms(), run.step(),
      run.outside(), run.plan().steps_per_epoch(), run.parent().run_id(), run.create_time_ms(),
      run.start_time_ms(), run.end_time_ms(), run.notes(), run.id());
  db.Execute("INSERT OR REPLACE INTO run_details VALUES (?, ?, ?, ?, ?, ?)", run.id(),
             record.head_attempt, record.resume_from, record.failures, record.furthest_step,
             Bytes{run.SerializeAsString()});
  IndexPlace(db, record);
  db.Touch(run.id());
  if (run.has_trial()) db.Touch(SweepTopic(run.trial().sweep_id()));
}

RunRecord LoadRun(Connection& db, int64_t id) {
  Rows row = db.Query(
      "SELECT record, queue_time, head_attempt, resume_from, failures, furthest_step, step"
      " FROM runs JOIN run_details ON run_id = id WHERE id = ?",
      id);
  if (!row.Next()) throw NoSuchRun(id);
  RunRecord record{.run = row.Record<v1::Run>(0),
                   .queue_time_ms = row.Integer(1),
                   .head_attempt = row.Integer(2),
                   .resume_from = row.Integer(3),
                   .failures = row.Integer(4),
                   .furthest_step = row.Integer(5)};
  // Appending points moves the column alone.
  record.run.set_step(row.Integer(6));
  return record;
}

int64_t FindRun(Connection& db, const std::string& reference, bool deleted) {
  if (int64_t id = 0; absl::SimpleAtoi(reference, &id)) {
    const auto is_deleted = db.Integer("SELECT deleted FROM runs WHERE id = ?", id);
    if (!is_deleted) throw NoSuchRun(id);
    if ((*is_deleted != 0) == deleted) return id;
    if (deleted) throw Error(Code::kFailedPrecondition, "run {} is not deleted", id);
    throw Error(Code::kNotFound, "run {0} is deleted; `reprise restore {0}` brings it back", id);
  }
  // The plus keeps SQLite from scanning the index of `deleted` instead of that of the name.
  const std::vector<int64_t> ids =
      db.Integers("SELECT id FROM runs WHERE name = ? AND +deleted = ? ORDER BY id DESC LIMIT 5",
                  reference, deleted);
  if (ids.empty()) {
    throw Error(Code::kNotFound, "no {}run is named {}; `reprise list` shows the runs",
                deleted ? "deleted " : "", Quoted(reference));
  }
  if (ids.size() > 1) {
    throw Invalid("several runs are named {}; give an id (the newest are {})", Quoted(reference),
                  fmt::join(ids, ", "));
  }
  return ids[0];
}

std::optional<int64_t> FindRequest(Connection& db, const std::string& request_id) {
  return db.Integer("SELECT id FROM runs WHERE request_id = ?", request_id);
}

v1::RunState StateOf(Connection& db, int64_t id) {
  const auto state = db.Integer("SELECT state FROM runs WHERE id = ?", id);
  if (!state) throw NoSuchRun(id);
  return static_cast<v1::RunState>(*state);
}

int64_t CountRuns(Connection& db, v1::RunState state) {
  return db.Integer("SELECT count(*) FROM runs WHERE state = ? AND NOT outside", state).value_or(0);
}

std::vector<int64_t> DeletedRuns(Connection& db) {
  return db.Integers("SELECT id FROM runs WHERE deleted = 1");
}

void NoteReport(Connection& db, int64_t id, int64_t time_ms) {
  db.Execute("UPDATE runs SET report_time = ?1 WHERE id = ?2 AND report_time < ?1", time_ms, id);
}

std::string QuietSinceExpression() {
  constexpr int64_t kQuietAfterMs = 300'000;
  return fmt::format("iif(outside AND state = {} AND report_time < ?1 - {}, report_time)",
                     static_cast<int>(v1::RUN_STATE_RUNNING), kQuietAfterMs);
}

bool AdvanceSequence(Connection& db, int64_t id, int64_t sequence) {
  return db
      .Integer("UPDATE runs SET sequence = ?1 WHERE id = ?2 AND sequence < ?1 RETURNING id",
               sequence, id)
      .has_value();
}

bool PurgeRun(Connection& db, int64_t id) {
  return db.Integer("DELETE FROM runs WHERE id = ? AND deleted RETURNING id", id).has_value();
}

}  // namespace reprise
