#pragma once

// A snapshot at work on new data. Each function takes a spec from ResolveForFiles, and opens no
// training file: all that was fitted comes from the snapshot.

#include <functional>
#include <string_view>

#include "reprise/v1/results.pb.h"
#include "reprise/v1/spec.pb.h"

namespace reprise {

// Passes the table in parts of about a megabyte. The files need not have the targets.
void Predict(const v1::JobSpec& spec, std::string_view snapshot,
             const std::function<void(const v1::Predictions&)>& take);

v1::Evaluation EvaluateSnapshot(const v1::JobSpec& spec, std::string_view snapshot);

}  // namespace reprise
