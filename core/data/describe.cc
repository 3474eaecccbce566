#include "core/data/describe.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/data/read/cells.h"

namespace reprise {
namespace {

std::string DescribeTwoSpellings(const Column& column) {
  const std::vector<std::string>& words = column.dictionary.words();
  const int64_t width = column.width();
  std::vector<int64_t> last_seen_in(words.size(), -1);
  for (int64_t which = 0; which < width; ++which) {
    absl::flat_hash_map<std::string, int32_t> folded;
    for (size_t i = which; i < column.codes.size(); i += width) {
      const int32_t code = column.codes[i];
      if (code == kMissing || std::exchange(last_seen_in[code], which) == which) continue;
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

std::string QuoteFirst(size_t count, std::span<const std::string> words) {
  std::vector<std::string> shown(std::min(count, words.size()));
  std::ranges::transform(words.first(shown.size()), shown.begin(), Quoted);
  return fmt::format("{}{}", fmt::join(shown, ", "), words.size() > count ? " and more" : "");
}

std::string DescribeLookAlikes(const Column& column) {
  std::string found = DescribeTwoSpellings(column);
  const std::vector<std::string>& words = column.dictionary.words();
  if (const auto word = std::ranges::find_if(words, MeansMissing); word != words.end()) {
    found += fmt::format("{}{} counts as a value unless data.missing lists it",
                         found.empty() ? "" : "; ", Quoted(*word));
  }
  return found;
}

}  // namespace reprise
