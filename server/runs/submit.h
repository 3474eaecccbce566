#pragma once

#include "reprise/v1/service.pb.h"
#include "server/store/store.h"

namespace reprise {

// Each queues a new run, durably, and returns its id. A repeated request returns the first id.
int64_t Submit(Store& store, const v1::SubmitRunRequest& request, int cores);
int64_t Fork(Store& store, const v1::ForkRunRequest& request, int cores);

// Throws kInvalidArgument for a resolved spec that this server could never run or list.
void RequireRunnable(const v1::JobSpec& spec, int cores);

}  // namespace reprise
