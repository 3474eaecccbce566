#include "core/data/read/column_names.h"

#include <absl/container/flat_hash_map.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/describe.h"

namespace reprise {

std::vector<std::string> NamesWithoutHeader(const v1::DataSpec& data, size_t count) {
  std::vector<std::string> names(data.columns().begin(), data.columns().end());
  for (size_t i = 1; data.columns().empty() && i <= count; ++i) {
    names.push_back(fmt::format("column{}", i));
  }
  return names;
}

std::vector<int> FindColumns(std::span<const Request> requests, std::span<const std::string> names,
                             const std::string& file) {
  absl::flat_hash_map<std::string_view, std::vector<int>> places;
  for (int i = 0; i < std::ssize(names); ++i) places[names[i]].push_back(i);
  std::vector<int> positions;
  positions.reserve(requests.size());
  for (const Request& request : requests) {
    const std::string& name = request.column;
    const std::vector<int>& found = places[name];
    if (found.empty()) {
      constexpr size_t kShown = 20;
      throw Invalid("{} has no column {}, only {}{}", file, Quoted(name), QuoteFirst(kShown, names),
                    Suggestion(name, names));
    }
    if (found.size() > 1)
      throw Invalid("{} has {} columns named {}", file, found.size(), Quoted(name));
    positions.push_back(found[0]);
  }
  return positions;
}

}  // namespace reprise
