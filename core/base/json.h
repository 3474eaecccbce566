#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace reprise {

// How deep arrays and objects nest in the text. It need not be valid.
int JsonDepth(std::string_view text);

// Parses JSON from a file that may be hostile. Throws nlohmann's errors, also for nesting so deep
// that walking it would overflow the stack.
nlohmann::json ParseShallowJson(std::string_view text);

}  // namespace reprise
