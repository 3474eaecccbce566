#pragma once

#include "reprise/v1/queue.pb.h"
#include "server/store/run_table.h"

namespace reprise {

// Says so in the run's log, and leaves the saving to the caller. Throws kInvalidArgument for one
// out of range.
void ChangePriority(Connection& db, v1::Run& run, int64_t priority);

// Gives a run that is about to be queued its priority, and the runs that it waits for. It goes on
// waiting for those it had, unless it is to forget them. Throws where it could never start.
void ApplyPlacement(Connection& db, v1::Run& run, const v1::Placement& placement,
                    bool forget = false);

// The follow-up that lets a run's dependents start once it has succeeded, and fails them once it
// has failed or is deleted. While it is only stopped, they wait.
void SettleDependents(Connection& db, int64_t run_id);

}  // namespace reprise
