#include "server/store/queue_table.h"

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace reprise {
namespace {

template <class... Args>
std::vector<QueueRow> SelectQueueRows(Connection& db, const char* where, const Args&... args) {
  std::vector<QueueRow> found;
  for (Rows row = db.Query(std::string("SELECT priority, queue_time, id, state, held, threads,"
                                       " memory_mb, input_mb, gpus, coalesce(gpu, -1) FROM runs ") +
                               where,
                           args...);
       row.Next();) {
    const auto gpu = static_cast<int>(row.Integer(9));
    found.push_back({.turn = {row.Integer(0), row.Integer(1), row.Integer(2)},
                     .state = static_cast<v1::RunState>(row.Integer(3)),
                     .held = row.Integer(4) != 0,
                     .threads = row.Integer(5),
                     .memory_mb = row.Integer(6),
                     .input_mb = row.Integer(7),
                     .gpus = row.Integer(8),
                     .gpu = gpu < 0 ? std::nullopt : std::optional(gpu)});
  }
  return found;
}

}  // namespace

int64_t GpusOf(const v1::ResourceSpec& resources) {
  return resources.has_gpus() ? resources.gpus() : int64_t{resources.device().starts_with("cuda")};
}

std::optional<int> NamedGpu(const v1::ResourceSpec& resources) {
  int index = 0;
  if (!absl::SimpleAtoi(absl::StripPrefix(resources.device(), "cuda:"), &index)) return {};
  return index;
}

int64_t MemoryMbOf(const v1::ResourceSpec& resources) {
  return std::llround(std::ceil(resources.memory_gb() * 1024));
}

void IndexPlace(Connection& db, const RunRecord& record) {
  const v1::Run& run = record.run;
  const v1::ResourceSpec& resources = run.spec().resources();
  int64_t input_bytes = 0;
  for (const v1::FileStamp& input : run.inputs()) input_bytes += input.size();
  db.Execute(
      "UPDATE runs SET priority = ?, queue_time = ?, held = ?, threads = ?, memory_mb = ?,"
      " input_mb = ?, gpus = ?, gpu = ?, sweep = nullif(?, 0), paused = ? WHERE id = ?",
      run.priority(), record.queue_time_ms, !run.after().empty(), resources.threads(),
      MemoryMbOf(resources), input_bytes >> 20, GpusOf(resources), NamedGpu(resources),
      run.trial().sweep_id(), run.trial().paused(), run.id());
  db.Execute("DELETE FROM dependents WHERE run_id = ?", run.id());
  if (run.state() != v1::RUN_STATE_QUEUED) return;
  for (const int64_t other : run.after())
    db.Execute("INSERT INTO dependents VALUES (?, ?)", other, run.id());
}

std::optional<QueueRow> LoadQueueRow(Connection& db, int64_t run_id) {
  const std::vector<QueueRow> rows = SelectQueueRows(db, "WHERE id = ?", run_id);
  return rows.empty() ? std::nullopt : std::optional(rows[0]);
}

std::vector<QueueRow> ReadyRuns(Connection& db, int64_t limit_of_each) {
  static_assert(v1::RUN_STATE_QUEUED == 1);
  std::vector<QueueRow> ready;
  for (const int gpus : {0, 1}) {
    const std::vector<QueueRow> rows =
        SelectQueueRows(db,
                        "INDEXED BY runs_ready WHERE state = 1 AND NOT held AND gpus = ?"
                        " ORDER BY priority DESC, queue_time, id LIMIT ?",
                        gpus, limit_of_each);
    ready.insert(ready.end(), rows.begin(), rows.end());
  }
  std::ranges::sort(ready, std::less(), &QueueRow::turn);
  return ready;
}

std::vector<QueueRow> QueuedRuns(Connection& db, const std::optional<Turn>& behind, int64_t limit) {
  const Turn from = behind.value_or(Turn{.priority = std::numeric_limits<int64_t>::max()});
  return SelectQueueRows(
      db,
      "WHERE state = ?1 AND priority <= ?2 AND (priority < ?2 OR (queue_time, id) > (?3, ?4))"
      " ORDER BY priority DESC, queue_time, id LIMIT ?5",
      v1::RUN_STATE_QUEUED, from.priority, from.queue_time_ms, from.run_id, limit);
}

std::vector<int64_t> DependentsOf(Connection& db, int64_t run_id) {
  return db.Integers("SELECT run_id FROM dependents WHERE after_id = ?", run_id);
}

bool WaitsFor(Connection& db, int64_t run_id, int64_t other_id) {
  // From the other's side, since a run that joins a long chain has no dependents yet.
  return db
      .Integer(
          "WITH RECURSIVE waiting (id) AS (SELECT ?1 UNION"
          " SELECT run_id FROM dependents JOIN waiting ON after_id = id)"
          " SELECT 1 FROM waiting WHERE id = ?2",
          other_id, run_id)
      .has_value();
}

}  // namespace reprise
