#pragma once

#include <absl/functional/function_ref.h>

#include "reprise/v1/service.pb.h"
#include "server/store/store.h"

namespace reprise {

// The part of a run's journal that follows the cursor and fits one message.
v1::WatchRunResponse ReadJournal(Connection& db, int64_t run_id, int64_t cursor, bool omit_points);

// Sends the points that were stored when it was called. No transaction is open while it sends.
void ReadMetrics(Store& store, const v1::ReadMetricsRequest& request,
                 absl::FunctionRef<void(const v1::ReadMetricsResponse&)> send);

}  // namespace reprise
