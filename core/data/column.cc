#include "core/data/column.h"

#include <functional>
#include <numeric>

namespace reprise {

int32_t Dictionary::Add(std::string_view word) {
  const auto [entry, added] = codes_.try_emplace(word, static_cast<int32_t>(words_.size()));
  if (added) words_.emplace_back(word);
  return entry->second;
}

int32_t Dictionary::Find(std::string_view word) const {
  const auto entry = codes_.find(word);
  return entry != codes_.end() ? entry->second : kMissing;
}

int64_t Column::width() const {
  return std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

void Column::EndList() {
  offsets.push_back((std::ssize(numbers) + std::ssize(codes)) / width());
  ++rows;
}

Column ScalarColumn() { return {.shape = {1}}; }

Column ListColumn(int64_t width) { return {.shape = {width}, .offsets = {0}}; }

}  // namespace reprise
