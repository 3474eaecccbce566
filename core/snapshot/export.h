#pragma once

#include <string>
#include <string_view>

#include "core/snapshot/contents.h"
#include "reprise/v1/spec.pb.h"

namespace reprise {

// A snapshot's weights and buffers as a safetensors file for Python, with the spec and the fitted
// preprocessing in its metadata.
std::string ExportWeights(std::string_view snapshot, const v1::JobSpec& spec);

// The weights of any safetensors file, and the preprocessing if ExportWeights made it. `file` must
// outlive the result.
SnapshotContents ImportWeights(std::string_view file);

}  // namespace reprise
