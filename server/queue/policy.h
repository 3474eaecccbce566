#pragma once

#include <cstdint>
#include <span>

#include "server/store/run_table.h"

namespace reprise {

// The runs to start now. They start in order, so narrow ones never starve a wide one. One wider
// than the machine, queued when it had more cores, runs alone.
inline std::span<const QueuedRun> Admit(std::span<const QueuedRun> queue, int64_t busy_cores,
                                        int64_t cores) {
  size_t count = 0;
  while (count < queue.size() && (busy_cores == 0 || busy_cores + queue[count].threads <= cores)) {
    busy_cores += queue[count++].threads;
  }
  return queue.first(count);
}

}  // namespace reprise
