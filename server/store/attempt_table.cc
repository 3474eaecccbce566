#include "server/store/attempt_table.h"

#include <algorithm>
#include <limits>

#include "common/os/clock.h"

namespace reprise {

AttemptId InsertAttempt(Connection& db, int64_t run_id, const std::string& token) {
  v1::Attempt attempt;
  attempt.set_number(
      db.Integer("SELECT max(number) FROM attempts WHERE run_id = ?", run_id).value_or(0) + 1);
  attempt.set_start_time_ms(NowMs());
  db.Execute("INSERT INTO attempts (run_id, number, token, record) VALUES (?, ?, ?, ?)", run_id,
             attempt.number(), token, Bytes{attempt.SerializeAsString()});
  return {.run = run_id, .number = attempt.number()};
}

void SaveAttempt(Connection& db, int64_t run_id, const v1::Attempt& attempt) {
  db.Execute(
      "UPDATE attempts SET token = iif(?, NULL, token), parent = ?, start_step = ?, record = ?"
      " WHERE run_id = ? AND number = ?",
      attempt.has_end_time_ms(), attempt.parent(), attempt.plan().start_step(),
      Bytes{attempt.SerializeAsString()}, run_id, attempt.number());
}

v1::Attempt LoadAttempt(Connection& db, AttemptId id) {
  Rows row =
      db.Query("SELECT record FROM attempts WHERE run_id = ? AND number = ?", id.run, id.number);
  if (!row.Next()) throw Error(Code::kNotFound, "run {} has no attempt {}", id.run, id.number);
  return row.Record<v1::Attempt>(0);
}

std::vector<v1::Attempt> LoadAttempts(Connection& db, int64_t run_id, int64_t limit) {
  std::vector<v1::Attempt> attempts;
  Rows rows = db.Query("SELECT record FROM attempts WHERE run_id = ? ORDER BY number DESC LIMIT ?",
                       run_id, limit);
  while (rows.Next()) attempts.push_back(rows.Record<v1::Attempt>(0));
  std::ranges::reverse(attempts);
  return attempts;
}

std::optional<AttemptId> FindLiveAttempt(Connection& db, const std::string& token) {
  Rows row = db.Query("SELECT run_id, number FROM attempts WHERE token = ?", token);
  if (!row.Next()) return std::nullopt;
  return AttemptId{.run = row.Integer(0), .number = row.Integer(1)};
}

std::vector<std::string> LiveTokens(Connection& db) {
  return db.Texts("SELECT token FROM attempts WHERE token IS NOT NULL");
}

Lineage::Lineage(Connection& db, int64_t run_id) {
  int64_t attempt =
      db.Integer("SELECT head_attempt FROM run_details WHERE run_id = ?", run_id).value_or(0);
  int64_t last_step = std::numeric_limits<int64_t>::max();
  while (last_steps_.emplace(attempt, last_step).second) {
    Rows row = db.Query("SELECT parent, start_step FROM attempts WHERE run_id = ? AND number = ?",
                        run_id, attempt);
    if (!row.Next()) break;
    attempt = row.Integer(0);
    last_step = std::min(last_step, row.Integer(1));
  }
}

bool Lineage::Contains(int64_t attempt, int64_t step) const {
  return std::optional(step) <= LastStep(attempt);
}

std::optional<int64_t> Lineage::LastStep(int64_t attempt) const {
  const auto found = last_steps_.find(attempt);
  return found != last_steps_.end() ? std::optional(found->second) : std::nullopt;
}

std::set<int64_t> Lineage::ResumeSteps() const {
  std::set<int64_t> steps;
  for (const auto& [attempt, step] : last_steps_) {
    if (attempt != 0 && step != std::numeric_limits<int64_t>::max()) steps.insert(step);
  }
  return steps;
}

}  // namespace reprise
