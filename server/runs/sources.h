#pragma once

#include "server/store/run_table.h"

namespace reprise {

// A run's sources are its parent and the runs of its `model.transfer`. Once it has taken their
// snapshots it holds them itself, whatever becomes of those runs.

// For a new run: names each source by its id, and takes the snapshots of all but those for which
// the run waits. These become its pending sources.
void TakeSources(Connection& db, v1::Run& run);

// Takes the snapshots of a run that is among the pending sources, and otherwise does nothing.
void TakePendingSource(Connection& db, v1::Run& run, int64_t source_id);

}  // namespace reprise
