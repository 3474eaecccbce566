#pragma once

#include <string_view>

#include "server/store/run_table.h"

namespace reprise {

// Every change of a run's state goes through here. It saves the record and logs the reason, which
// is also the error of a failed run. Throws kFailedPrecondition for an illegal change.
void Transition(Connection& db, RunRecord& record, v1::RunState to, std::string_view reason);

// Throws kFailedPrecondition, saying that the run cannot be ACTION, unless it is at rest.
void RequireAtRest(const v1::Run& run, std::string_view action);

}  // namespace reprise
