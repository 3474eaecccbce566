#pragma once

#include <cstdint>
#include <optional>

#include "reprise/v1/sweep.pb.h"
#include "server/db/connection.h"

namespace reprise {

// A trial's value of the sweep's metric, just as filters and sorts find it.
std::optional<double> ValueOf(Connection& db, const v1::Sweep& sweep, int64_t run_id);

// With its state, its counts and its best trial.
v1::Sweep DescribeSweep(Connection& db, int64_t sweep_id);

// The answers to the calls of the same names.
v1::GetSweepResponse GetSweep(Connection& db, const v1::GetSweepRequest& request);
v1::ListSweepsResponse ListSweeps(Connection& db, const v1::ListSweepsRequest& request);

}  // namespace reprise
