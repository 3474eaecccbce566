#include "core/data/column.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/base/text.h"
#include "core/data/read/cells.h"

namespace reprise {

int32_t Dictionary::Add(std::string_view word) {
  const auto [entry, added] = codes_.try_emplace(word, static_cast<int32_t>(words_.size()));
  if (added) words_.emplace_back(word);
  return entry->second;
}

int64_t Column::width() const {
  return std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

void Column::EndList() {
  offsets.push_back((std::ssize(numbers) + std::ssize(codes)) / width());
  ++rows;
}

namespace {

std::string DescribeTwoSpellings(const Column& column) {
  const std::vector<std::string>& words = column.dictionary.words();
  const int64_t width = column.width();
  for (int64_t which = 0; which < width; ++which) {
    std::vector<bool> seen(words.size());
    absl::flat_hash_map<std::string, int32_t> folded;
    for (size_t i = which; i < column.codes.size(); i += width) {
      const int32_t code = column.codes[i];
      if (code == kMissing || seen[code]) continue;
      seen[code] = true;
      const auto [first, added] =
          folded.try_emplace(absl::AsciiStrToLower(absl::StripSuffix(words[code], ".")), code);
      if (!added) {
        return fmt::format("{} and {} count as two values", Quoted(words[first->second]),
                           Quoted(words[code]));
      }
    }
  }
  return "";
}

}  // namespace

std::string DescribeLookAlikes(const Column& column) {
  std::string found = DescribeTwoSpellings(column);
  const std::vector<std::string>& words = column.dictionary.words();
  if (const auto word = std::ranges::find_if(words, MeansMissing); word != words.end()) {
    found += fmt::format("{}{} counts as a value unless data.missing lists it",
                         found.empty() ? "" : "; ", Quoted(*word));
  }
  return found;
}

Column ScalarColumn() { return {.shape = {1}}; }

Column ListColumn(int64_t width) { return {.shape = {width}, .offsets = {0}}; }

}  // namespace reprise
