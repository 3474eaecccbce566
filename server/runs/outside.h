#pragma once

#include "reprise/v1/outside.pb.h"
#include "server/store/store.h"

// Runs that are trained elsewhere: the answers to the calls of the same names.

namespace reprise {

v1::OpenRunResponse OpenRun(Store& store, const v1::OpenRunRequest& request);
v1::LogRunResponse LogRun(Store& store, const v1::LogRunRequest& request);
v1::EndRunResponse EndRun(Store& store, const v1::EndRunRequest& request);
v1::ReopenRunResponse ReopenRun(Store& store, const v1::ReopenRunRequest& request);
v1::ImportRunsResponse ImportRuns(Store& store, const v1::ImportRunsRequest& request);

}  // namespace reprise
