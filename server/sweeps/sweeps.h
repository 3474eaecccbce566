#pragma once

#include <cstdint>
#include <vector>

#include "reprise/v1/sweep.pb.h"
#include "server/runs/capacity.h"
#include "server/store/store.h"

// A sweep's life cycle. It has no thread and no state in memory: all its trials are queued at once,
// and each decision is stored in the commit that causes it.

namespace reprise {

// Returns the sweep's id. A repeated request returns the first id.
int64_t CreateSweep(Store& store, const v1::CreateSweepRequest& request, const Capacity& capacity);

// Returns the trials that are `stopping`, whose workers the caller must tell.
std::vector<int64_t> StopSweep(Store& store, int64_t sweep_id);
void ResumeSweep(Store& store, int64_t sweep_id);
void UpdateSweep(Store& store, const v1::UpdateSweepRequest& request);

// The follow-up that notes a trial's value at its rung, and queues the trials that this promotes.
void SettleTrial(Connection& db, int64_t run_id);

}  // namespace reprise
