#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "server/store/run_table.h"

// The queue is the `queued` runs. These read it through copies in narrow, indexed columns, so that
// its length costs nothing.

namespace reprise {

// A run's place in the queue's order. The lesser goes first.
struct Turn {
  int64_t priority = 0;
  int64_t queue_time_ms = 0;
  int64_t run_id = 0;

  bool operator<(const Turn& other) const {
    return std::tie(other.priority, queue_time_ms, run_id) <
           std::tie(priority, other.queue_time_ms, other.run_id);
  }
};

struct QueueRow {
  Turn turn;
  v1::RunState state = v1::RUN_STATE_QUEUED;
  bool held = false;  // It waits for another run.
  int64_t threads = 0;
  int64_t memory_mb = 0;  // 0 where the spec names none.
  int64_t input_mb = 0;
  int64_t gpus = 0;
  std::optional<int> gpu;  // The one that the spec names.
};

// The GPUs that a job takes: none, or one.
int64_t GpusOf(const v1::ResourceSpec& resources);
// The N of `cuda:N`.
std::optional<int> NamedGpu(const v1::ResourceSpec& resources);
// Rounded up; 0 where the spec names none.
int64_t MemoryMbOf(const v1::ResourceSpec& resources);

// Writes the copies. SaveRun calls it.
void IndexPlace(Connection& db, const RunRecord& record);

std::optional<QueueRow> LoadQueueRow(Connection& db, int64_t run_id);
// Of the queued runs that wait for no other, the first ones with a GPU and the first ones without,
// together in order.
std::vector<QueueRow> ReadyRuns(Connection& db, int64_t limit_of_each);
// All queued runs, in order, from just behind a turn.
std::vector<QueueRow> QueuedRuns(Connection& db, const std::optional<Turn>& behind, int64_t limit);

// The queued runs that wait for this one.
std::vector<int64_t> DependentsOf(Connection& db, int64_t run_id);
// Whether a queued run waits for another, at any remove.
bool WaitsFor(Connection& db, int64_t run_id, int64_t other_id);

}  // namespace reprise
