#pragma once

#include "reprise/v1/query.pb.h"
#include "reprise/v1/search.pb.h"
#include "server/db/connection.h"

// The answers to the calls of the same names.

namespace reprise {

v1::ListRunsResponse ListRuns(Connection& db, const v1::ListRunsRequest& request);
v1::SearchRunsResponse SearchRuns(Connection& db, const v1::SearchRunsRequest& request);
v1::ListKeysResponse ListKeys(Connection& db, const v1::ListKeysRequest& request);
v1::CompareRunsResponse CompareRuns(Connection& db, const v1::CompareRunsRequest& request);
v1::ReadCurveResponse ReadCurve(Connection& db, const v1::ReadCurveRequest& request);

}  // namespace reprise
