#pragma once

#include "reprise/v1/experiment.pb.h"
#include "server/store/store.h"

// The answers to the calls of the same names.

namespace reprise {

v1::ListExperimentsResponse ListExperiments(Connection& db,
                                            const v1::ListExperimentsRequest& request);
v1::CreateExperimentResponse CreateExperiment(Store& store,
                                              const v1::CreateExperimentRequest& request);
v1::UpdateExperimentResponse UpdateExperiment(Store& store,
                                              const v1::UpdateExperimentRequest& request);

}  // namespace reprise
