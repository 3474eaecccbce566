#pragma once

#include "core/train/trainer.h"
#include "reprise/v1/results.pb.h"

namespace reprise {

// Starts the job as Train does, takes one step and keeps nothing. Throws what Train would.
v1::DryRunReport DryRun(const Job& job);

}  // namespace reprise
