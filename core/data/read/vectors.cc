#include "core/data/read/vectors.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/read/input.h"

namespace reprise {

int64_t ReadWordVectors(const std::string& file, const v1::Vocabulary& vocabulary, int64_t size,
                        std::span<float> table) {
  absl::flat_hash_map<std::string_view, int64_t> wanted;
  for (const std::string& word : vocabulary.words()) wanted.emplace(word, wanted.size() + 1);
  bool first = true;
  ForEachLine(file, "utf-8", Lines::kPassedThrough, [&](std::string_view line, int64_t number) {
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    const auto entry = wanted.find(word);
    if (entry == wanted.end() && !first) return;
    const std::vector<std::string_view> parts =
        absl::StrSplit(line.substr(word.size()), absl::ByAnyChar(" \t"), absl::SkipEmpty());
    // word2vec's files open with their counts, and a few of GloVe's own words hold spaces.
    if (first && parts.size() == 1 && size > 1) return;
    if (!std::exchange(first, false) && std::ssize(parts) > size && !ParseNumber(parts[0])) return;
    if (std::ssize(parts) != size) {
      throw Invalid("{}, line {}: {} numbers, but the embedding's size is {}", file, number,
                    parts.size(), size);
    }
    if (entry == wanted.end()) return;
    std::ranges::transform(parts, table.begin() + entry->second * size, [&](std::string_view part) {
      const std::optional<double> value = ParseNumber(part);
      if (!value) throw Invalid("{}, line {}: {} is not a number", file, number, Quoted(part));
      return static_cast<float>(*value);
    });
    wanted.erase(entry);
  });
  const int64_t found = vocabulary.words_size() - std::ssize(wanted);
  if (found == 0) throw Invalid("{} has a vector for none of the vocabulary's words", file);
  return found;
}

}  // namespace reprise
