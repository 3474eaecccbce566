#pragma once

// Which evaluation is the best, and when a run has had enough.

#include <string>

#include "reprise/v1/snapshot.pb.h"
#include "reprise/v1/spec.pb.h"

namespace reprise {

// Judges the figures in `progress`, and updates its best and its patience. Returns why the run
// should end here, or nothing.
std::string JudgeEvaluation(const v1::TrainSpec& train, v1::Progress& progress);

}  // namespace reprise
