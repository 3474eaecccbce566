#pragma once

#include "reprise/v1/service.pb.h"
#include "server/runs/capacity.h"
#include "server/store/store.h"

namespace reprise {

// Queues a run that is at rest, having checked the snapshot, the changes to the spec and the data.
v1::ResumeRunResponse Resume(Store& store, const v1::ResumeRunRequest& request,
                             const Capacity& capacity);

}  // namespace reprise
