#pragma once

#include <string>

#include "reprise/v1/service.pb.h"
#include "server/store/run_table.h"
#include "server/store/store.h"

namespace reprise {

// Lets `change` work on a run in one durable commit, and returns the run as it then is.
v1::Run ChangeRun(Store& store, const std::string& reference, bool deleted,
                  absl::FunctionRef<void(Connection&, RunRecord&)> change);

// Records a stop, durably. Where the run is then `stopping`, the caller must tell its worker.
v1::Run Stop(Store& store, const std::string& reference);
// The same, inside a transaction.
void RequestStop(Connection& db, RunRecord& record);

v1::Run Delete(Store& store, const std::string& reference);
v1::Run Restore(Store& store, const std::string& reference);

// What Delete and Restore do, for a caller that has begun a transaction.
void MarkDeleted(Connection& db, RunRecord& record);
void MarkRestored(Connection& db, RunRecord& record);

}  // namespace reprise
