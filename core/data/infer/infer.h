#pragma once

#include <string>

#include "reprise/v1/spec.pb.h"

namespace reprise {

// The YAML of a spec that predicts `target` from the other columns, with a comment on each guess.
// Of `known`, it keeps `data` and `model.exported`. An unspecified task is worked out.
std::string InferSpec(const v1::JobSpec& known, const std::string& target, v1::Head::Task task);

}  // namespace reprise
