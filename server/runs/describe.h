#pragma once

#include "reprise/v1/service.pb.h"
#include "server/db/connection.h"

namespace reprise {

// A run as the API shows it, without its attempts.
v1::Run Describe(Connection& db, int64_t run_id);

// The answers to the calls of the same names.
v1::GetRunResponse GetRun(Connection& db, const v1::GetRunRequest& request);
v1::ListEventsResponse ListEvents(Connection& db, const v1::ListEventsRequest& request);
v1::ListSnapshotsResponse ListSnapshots(Connection& db, const v1::ListSnapshotsRequest& request);

}  // namespace reprise
