#include "server/store/sweep_table.h"

namespace reprise {

void InsertSweep(Connection& db, SweepRecord& record, const std::string& request_id) {
  record.sweep.set_id(
      db.Insert("INSERT INTO sweeps (request_id, queue_time, record) VALUES (nullif(?, ''), ?, ?)",
                request_id, record.queue_time_ms, Bytes{record.sweep.SerializeAsString()}));
}

void SaveSweep(Connection& db, const SweepRecord& record) {
  db.Execute("UPDATE sweeps SET stopped = ?, queue_time = ? WHERE id = ?", record.stopped,
             record.queue_time_ms, record.sweep.id());
  db.Touch(SweepTopic(record.sweep.id()));
}

SweepRecord LoadSweep(Connection& db, int64_t id) {
  Rows row = db.Query("SELECT record, stopped, queue_time FROM sweeps WHERE id = ?", id);
  if (!row.Next()) {
    throw Error(Code::kNotFound, "there is no sweep {}; `reprise sweep list` shows the sweeps", id);
  }
  SweepRecord record{row.Record<v1::Sweep>(0), row.Integer(1) != 0, row.Integer(2)};
  record.sweep.set_id(id);
  return record;
}

std::optional<int64_t> FindSweepRequest(Connection& db, const std::string& request_id) {
  return db.Integer("SELECT id FROM sweeps WHERE request_id = ?", request_id);
}

std::vector<int64_t> SweepsBefore(Connection& db, int64_t id, int64_t limit) {
  return db.Integers(
      "SELECT id FROM sweeps WHERE id < ? AND EXISTS (SELECT 1 FROM trials"
      " CROSS JOIN runs ON runs.id = run_id WHERE sweep_id = sweeps.id AND NOT deleted)"
      " ORDER BY id DESC LIMIT ?",
      id, limit);
}

std::optional<int64_t> SweepOf(Connection& db, int64_t run_id) {
  return db.Integer("SELECT sweep FROM runs WHERE id = ? AND sweep AND NOT deleted", run_id);
}

void SaveTrial(Connection& db, int64_t sweep_id, v1::Trial trial) {
  trial.clear_state();
  trial.clear_paused();
  trial.clear_step();
  db.Execute("INSERT INTO trials VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET record = ?3",
             sweep_id, trial.run_id(), Bytes{trial.SerializeAsString()});
}

std::vector<v1::Trial> LoadTrials(Connection& db, int64_t sweep_id) {
  std::vector<v1::Trial> trials;
  for (Rows row = db.Query("SELECT record, state, paused, step FROM trials"
                           " CROSS JOIN runs ON id = run_id WHERE sweep_id = ? AND NOT deleted"
                           " ORDER BY run_id",
                           sweep_id);
       row.Next();) {
    v1::Trial& trial = trials.emplace_back(row.Record<v1::Trial>(0));
    trial.set_state(static_cast<v1::RunState>(row.Integer(1)));
    trial.set_paused(row.Integer(2) != 0);
    trial.set_step(row.Integer(3));
  }
  return trials;
}

std::vector<int64_t> TrialRuns(Connection& db, int64_t sweep_id) {
  return db.Integers("SELECT run_id FROM trials WHERE sweep_id = ?", sweep_id);
}

}  // namespace reprise
