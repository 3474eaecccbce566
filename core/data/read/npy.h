#pragma once

#include <string>

#include "core/snapshot/safetensors.h"

namespace reprise {

// A .npy file's array, with its type as safetensors spells it. `bytes` is the file. It is put into
// this machine's byte order and row-major order, and must outlive the result.
TensorView ParseNpy(std::string& bytes, const std::string& file);

}  // namespace reprise
