#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/prepare/steps.h"

namespace reprise {
namespace {

// How often each word of the dictionary stands in one of the columns, in these rows.
std::vector<int64_t> CountWords(const Column& column, int64_t which,
                                std::span<const int64_t> rows) {
  std::vector<int64_t> counts(column.dictionary.words().size());
  const int64_t width = column.width();
  ForEachValue(column, rows, [&](int64_t value) {
    const int32_t code = column.codes[value * width + which];
    if (code != kMissing) ++counts[code];
  });
  return counts;
}

// For each word of the dictionary, `first` plus its place in the vocabulary, or else `unknown`.
std::vector<int32_t> IdsOfWords(const Column& column, const v1::Vocabulary& vocabulary,
                                int32_t first, int32_t unknown) {
  absl::flat_hash_map<std::string_view, int32_t> known;
  for (const std::string& word : vocabulary.words()) known.emplace(word, first++);
  std::vector<int32_t> ids;
  for (const std::string& word : column.dictionary.words()) {
    const auto entry = known.find(word);
    ids.push_back(entry != known.end() ? entry->second : unknown);
  }
  return ids;
}

void FitClasses(const Column& column, const Preparation& work) {
  const std::vector<int64_t> counts = CountWords(column, 0, work.fit_rows);
  // Numbers sort as numbers, so that the labels 0 to 10 are the classes 0 to 10.
  std::vector<std::pair<std::optional<double>, std::string_view>> classes;
  for (size_t code = 0; code < counts.size(); ++code) {
    const std::string& word = column.dictionary.words()[code];
    if (counts[code] > 0) classes.emplace_back(ParseNumber(word), word);
  }
  if (classes.size() < 2) {
    throw Invalid("{} needs two or more classes in the training rows, but has {}", work.subject,
                  classes.size());
  }
  std::ranges::sort(classes);
  v1::Vocabulary& vocabulary = *work.fitted.add_vocabularies();
  for (const auto& [number, word] : classes) vocabulary.add_words(word);
}

}  // namespace

void NumberWords(Column& column, int64_t min_count, int64_t max_size, const Preparation& work) {
  const int64_t width = column.width();
  const std::vector<std::string>& words = column.dictionary.words();
  int32_t unknown = 0;
  for (int which = 0; which < width; ++which) {
    if (work.fitting()) {
      const std::vector<int64_t> counts = CountWords(column, which, work.fit_rows);
      std::vector<std::pair<int64_t, std::string_view>> ranked;
      for (size_t code = 0; code < counts.size(); ++code) {
        if (counts[code] >= min_count) ranked.emplace_back(-counts[code], words[code]);
      }
      std::ranges::sort(ranked);
      ranked.resize(std::min(std::ssize(ranked), max_size));
      v1::Vocabulary& vocabulary = *work.fitted.add_vocabularies();
      for (const auto& [count, word] : ranked) vocabulary.add_words(word);
    }
    const v1::Vocabulary& vocabulary = work.fitted.vocabularies(which);
    const std::vector<int32_t> ids = IdsOfWords(column, vocabulary, unknown + 1, unknown);
    for (size_t i = which; i < column.codes.size(); i += width) {
      column.codes[i] = column.codes[i] == kMissing ? unknown : ids[column.codes[i]];
    }
    unknown += 1 + vocabulary.words_size();
  }
  if (work.fitting()) work.fitted.set_tokens(unknown);
  column.dictionary = {};
}

void NumberClasses(Column& column, const Preparation& work) {
  if (column.width() != 1) throw Invalid("{} takes one label a step, not a list", work.subject);
  if (work.fitting()) FitClasses(column, work);
  const std::vector<int32_t> ids = IdsOfWords(column, work.fitted.vocabularies(0), 0, kUnseen);
  // Only the unseen labels stay in the dictionary, for messages.
  Dictionary unseen;
  for (int32_t& code : column.codes) {
    if (code == kMissing) continue;
    if (ids[code] == kUnseen) unseen.Add(column.dictionary.words()[code]);
    code = ids[code];
  }
  column.dictionary = std::move(unseen);
}

}  // namespace reprise
