#pragma once

#include <optional>
#include <string_view>

#include "server/store/run_table.h"

namespace reprise {

// Every change of a run's state goes through here. It saves the record and logs the reason, which
// is also the error of a failed run. Throws kFailedPrecondition for an illegal change.
void Transition(Connection& db, RunRecord& record, v1::RunState to, std::string_view reason,
                std::optional<int64_t> time_ms = std::nullopt);

// Throws kFailedPrecondition, saying that the run cannot be ACTION, unless it is at rest.
void RequireAtRest(const v1::Run& run, std::string_view action);

// The same, for a run that is trained elsewhere.
void RequireTrainedHere(const v1::Run& run, std::string_view action);

}  // namespace reprise
