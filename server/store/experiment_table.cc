#include "server/store/experiment_table.h"

namespace reprise {

std::optional<int64_t> FindExperiment(Connection& db, const std::string& name) {
  return db.Integer("SELECT id FROM experiments WHERE name = ?", name);
}

int64_t InsertExperiment(Connection& db, const std::string& name) {
  return db.Insert("INSERT INTO experiments (name) VALUES (?)", name);
}

v1::Experiment LoadExperiment(Connection& db, int64_t id) {
  Rows row =
      db.Query("SELECT record, name, deleted, create_time FROM experiments WHERE id = ?", id);
  if (!row.Next()) throw Error(Code::kNotFound, "there is no experiment {}", id);
  auto experiment = row.Record<v1::Experiment>(0);
  experiment.set_id(id);
  experiment.set_name(row.Text(1));
  experiment.set_deleted(row.Integer(2) != 0);
  experiment.set_create_time_ms(row.Integer(3));
  if (!experiment.has_update_time_ms()) experiment.set_update_time_ms(row.Integer(3));
  return experiment;
}

void SaveExperiment(Connection& db, const v1::Experiment& experiment) {
  db.Execute("UPDATE experiments SET name = ?, deleted = ?, record = ? WHERE id = ?",
             experiment.name(), experiment.deleted(), Bytes{experiment.SerializeAsString()},
             experiment.id());
}

std::vector<int64_t> ExperimentsFrom(Connection& db, int64_t first_id, int64_t limit) {
  return db.Integers("SELECT id FROM experiments WHERE id >= ? ORDER BY id LIMIT ?", first_id,
                     limit);
}

std::vector<int64_t> RunsOfExperiment(Connection& db, int64_t id) {
  return db.Integers(
      "SELECT id FROM runs WHERE experiment = (SELECT name FROM experiments WHERE id = ?)", id);
}

void PurgeExperiments(Connection& db) {
  db.Execute(
      "DELETE FROM experiments WHERE deleted"
      " AND NOT EXISTS (SELECT 1 FROM runs WHERE experiment = experiments.name)");
}

}  // namespace reprise
