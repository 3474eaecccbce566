#pragma once

// Checks requests for short tasks, and gathers what their workers need.

#include "reprise/v1/service.pb.h"
#include "server/launch/work.h"
#include "server/runs/capacity.h"
#include "server/store/store.h"

namespace reprise {

// The start of a task that uses a trained model on these files, in place of the run's.
Work WorkOnFiles(Store& store, const v1::ModelAndFiles& subject);

Work GenerationWork(Store& store, const v1::GenerateTextRequest& request);
Work InferenceWork(const v1::InferSpecRequest& request);
Work DryRunWork(Store& store, const v1::DryRunRequest& request, const Capacity& capacity);

}  // namespace reprise
