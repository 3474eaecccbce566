#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/runs/capacity.h"
#include "server/store/queue_table.h"

// Which jobs start, which give way, and why the rest wait. It reads no clock and no store.

namespace reprise {

// What one job needs, or several together.
struct Needs {
  int64_t jobs = 0;
  int64_t cores = 0;
  int64_t memory_mb = 0;
  int64_t gpus = 0;
};

// A job that is queued or running.
struct Claim {
  Turn turn;
  Needs needs;
  // The GPU that it holds; or while it is queued, the one that it insists on.
  std::optional<int> gpu;
  // It is running, and about to end.
  bool leaving = false;
};

// A job that names no memory gets its threads' share of the server's, or twice the size of its
// input files where that is more. One with more threads than there are cores, which was queued when
// there were more, takes them all.
Claim ClaimOf(const QueueRow& row, const Capacity& capacity);

Needs Total(std::span<const Claim> claims);

// What a queued job waits for.
enum class Wait : std::uint8_t {
  kNothing,  // It starts.
  kJobs,
  kCores,
  kMemory,
  kGpu,
  kTurn,      // It fits, but would keep `other` waiting.
  kLeavers,   // It has the room that leaving jobs are about to free.
  kCapacity,  // It does not fit even the idle server.
  kDisk,
};

struct Decision {
  int64_t run_id = 0;
  Wait wait = Wait::kNothing;
  std::optional<int> gpu;  // That it is given.
  int64_t other = 0;
  std::vector<int64_t> preempts;
};

// A decision for each queued job. `queue` must be in the order of its turns.
//
// - What runs never exceeds the capacity, and no two jobs share a GPU.
// - A job that does not fit preempts lower priorities, the last in turn first, but only if it then
//   fits, and none needlessly.
// - A job passes one that waits only if all that have passed it would fit beside it. So the
//   one that waits starts, at the latest, when the jobs before it have ended.
// - On a full disk no job starts or gives way, since it could store nothing and would stop.
std::vector<Decision> Decide(const Capacity& capacity, std::span<const Claim> running,
                             std::span<const Claim> queue);

}  // namespace reprise
