#pragma once

#include <string>
#include <string_view>

#include "reprise/v1/spec.pb.h"

namespace reprise {

// A snapshot's weights and buffers as a safetensors file for Python, with the spec and the fitted
// preprocessing in its metadata.
std::string ExportWeights(std::string_view snapshot, const v1::JobSpec& spec);

}  // namespace reprise
