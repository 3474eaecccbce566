#pragma once

#include <absl/functional/function_ref.h>

#include <ostream>
#include <string>

namespace reprise {

// Leaves an earlier file as it was unless the new one is written whole.
void ReplaceFile(const std::string& name, absl::FunctionRef<void(std::ostream&)> write);

}  // namespace reprise
