#pragma once

#include "reprise/v1/service.pb.h"
#include "server/runs/capacity.h"
#include "server/store/run_table.h"
#include "server/store/store.h"

namespace reprise {

// Each queues a new run, durably, and returns its id. A repeated request returns the first id.
int64_t Submit(Store& store, const v1::SubmitRunRequest& request, const Capacity& capacity);
int64_t Fork(Store& store, const v1::ForkRunRequest& request, const Capacity& capacity);

// Their steps, for queueing many runs in one commit.

// Checks a spec and its files, and stores nothing.
RunRecord DraftRun(const v1::JobSpec& spec, const Capacity& capacity);
// Copies the spec's exported model, if it has one, so that the run no longer needs the file.
BlobHold StoreProgram(Store& store, const v1::JobSpec& spec);
// Gives a draft its id, and queues it.
void Enqueue(Connection& db, RunRecord& draft, const std::string& request_id,
             const v1::Placement& placement, const BlobHold& program);

}  // namespace reprise
