#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "reprise/v1/run.pb.h"

namespace reprise {

// A run's plain tags, then its keyed ones as `KEY=VALUE`. Those that MLflow's client sets by itself
// are left out, as are long ones.
inline std::vector<std::string> ShownTags(const v1::Run& run) {
  constexpr size_t kLongestValue = 100;
  std::vector<std::string> tags(run.tags().begin(), run.tags().end());
  for (const auto& [key, value] : run.keyed_tags()) {
    if (key.starts_with("mlflow.") || value.size() > kLongestValue) continue;
    std::string& tag = tags.emplace_back(key);
    if (!value.empty()) tag += "=" + value;
  }
  std::sort(tags.begin() + run.tags_size(), tags.end());
  return tags;
}

}  // namespace reprise
