#pragma once

#include <fnmatch.h>

#include <algorithm>
#include <span>
#include <string>

namespace reprise {

// Whether a pattern of layers, such as `conv*`, selects something that goes by any of these names.
inline bool Matches(const std::string& pattern, std::span<const std::string> names) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  });
}

// The name that selects every layer of the trunk.
inline constexpr const char* kTrunkName = "trunk";

}  // namespace reprise
