#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/prepare/steps.h"

namespace reprise {
namespace {

// Columns side by side share one dictionary, so work on one of them must not go through all of it.
class WordCounter {
 public:
  explicit WordCounter(const Column& column)
      : column_(column), counts_(column.dictionary.words().size()) {}

  // The words that stand in one of the columns in these rows, and how often.
  std::vector<std::pair<std::string_view, int64_t>> Count(int64_t which,
                                                          std::span<const int64_t> rows) {
    std::vector<int32_t> found;
    const int64_t width = column_.width();
    ForEachValue(column_, rows, [&](int64_t value) {
      const int32_t code = column_.codes[value * width + which];
      if (code != kMissing && counts_[code]++ == 0) found.push_back(code);
    });
    std::vector<std::pair<std::string_view, int64_t>> words;
    words.reserve(found.size());
    for (const int32_t code : found) {
      words.emplace_back(column_.dictionary.words()[code], std::exchange(counts_[code], 0));
    }
    return words;
  }

 private:
  const Column& column_;
  std::vector<int64_t> counts_;  // By code. All 0 between calls.
};

// Numbers the vocabulary from `first` on, and notes under its code the id of each word that is also
// in the dictionary.
void AssignIds(const v1::Vocabulary& vocabulary, int32_t first, const Dictionary& dictionary,
               std::span<int32_t> ids) {
  for (int i = 0; i < vocabulary.words_size(); ++i) {
    const int32_t code = dictionary.Find(vocabulary.words(i));
    if (code != kMissing) ids[code] = first + i;
  }
}

void FitClasses(const Column& column, const Preparation& work) {
  // Numbers sort as numbers, so that the labels 0 to 10 are the classes 0 to 10.
  std::vector<std::pair<std::optional<double>, std::string_view>> classes;
  for (const auto& [word, count] : WordCounter(column).Count(0, work.fit_rows)) {
    classes.emplace_back(ParseNumber(word), word);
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
  WordCounter counter(column);
  std::vector<int32_t> ids(column.dictionary.words().size());
  int32_t unknown = 0;
  for (int which = 0; which < width; ++which) {
    if (work.fitting()) {
      std::vector<std::pair<int64_t, std::string_view>> ranked;
      for (const auto& [word, count] : counter.Count(which, work.fit_rows)) {
        if (count >= min_count) ranked.emplace_back(-count, word);
      }
      std::ranges::sort(ranked);
      ranked.resize(std::min(std::ssize(ranked), max_size));
      v1::Vocabulary& vocabulary = *work.fitted.add_vocabularies();
      for (const auto& [count, word] : ranked) vocabulary.add_words(word);
    }
    const v1::Vocabulary& vocabulary = work.fitted.vocabularies(which);
    AssignIds(vocabulary, unknown + 1, column.dictionary, ids);
    for (size_t i = which; i < column.codes.size(); i += width) {
      // An id below `unknown` is left over from an earlier column.
      column.codes[i] =
          column.codes[i] == kMissing ? unknown : std::max(unknown, ids[column.codes[i]]);
    }
    unknown += 1 + vocabulary.words_size();
  }
  if (work.fitting()) work.fitted.set_tokens(unknown);
  column.dictionary = {};
}

void NumberClasses(Column& column, const Preparation& work) {
  if (column.width() != 1) throw Invalid("{} takes one label a step, not a list", work.subject);
  if (work.fitting()) FitClasses(column, work);
  std::vector<int32_t> ids(column.dictionary.words().size(), kUnseen);
  AssignIds(work.fitted.vocabularies(0), 0, column.dictionary, ids);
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
