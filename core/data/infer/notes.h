#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace reprise {

// Starts each comment of an inferred spec that even those who never read the spec should see.
inline constexpr std::string_view kNoteMark = "# Note: ";

inline std::vector<std::string_view> NotesOfInferredSpec(std::string_view yaml) {
  std::vector<std::string_view> notes;
  while (!yaml.empty()) {
    std::string_view line = yaml.substr(0, yaml.find('\n'));
    yaml.remove_prefix(std::min(yaml.size(), line.size() + 1));
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ')));
    if (line.starts_with(kNoteMark)) notes.push_back(line.substr(kNoteMark.size()));
  }
  return notes;
}

}  // namespace reprise
