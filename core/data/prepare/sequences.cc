#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/data/prepare/steps.h"
#include "core/data/tokens.h"

namespace reprise {
namespace {

std::vector<uint64_t> HashTokens(const Column& tokens) {
  std::vector<uint64_t> of_word;
  for (const std::string& word : tokens.dictionary.words()) {
    of_word.push_back(XXH3_64bits(word.data(), word.size()));
  }
  std::vector<uint64_t> hashes;
  hashes.reserve(tokens.codes.size());
  for (const int32_t code : tokens.codes) hashes.push_back(code == kMissing ? 0 : of_word[code]);
  return hashes;
}

// Each row's ids, then an id from `first` on for each of its n-grams. The row's two ends count as
// tokens, so a bag can tell how a text opens and closes.
Column WithNgrams(const Column& ids, const std::vector<uint64_t>& hashes, int64_t first,
                  const v1::TextInput& spec) {
  Column result = ListColumn();
  std::vector<uint64_t> line;
  for (int64_t row = 0; row < ids.rows; ++row) {
    const int64_t begin = ids.begin(row);
    const int64_t end = ids.begin(row + 1);
    result.codes.insert(result.codes.end(), ids.codes.begin() + begin, ids.codes.begin() + end);
    line.assign(1, 1);
    line.insert(line.end(), hashes.begin() + begin, hashes.begin() + end);
    line.push_back(2);
    for (int64_t n = 2; n <= spec.ngrams(); ++n) {
      for (int64_t i = 0; i + n <= std::ssize(line); ++i) {
        const uint64_t bucket = XXH3_64bits(&line[i], n * sizeof(uint64_t)) % spec.buckets();
        result.codes.push_back(static_cast<int32_t>(first + bucket));
      }
    }
    result.EndList();
  }
  return result;
}

// For each byte, its letter's id; kMissing for a blank letter; kUnseen for any other.
std::array<int32_t, 256> LetterIds(const std::string& letters) {
  std::array<int32_t, 256> ids{};
  ids.fill(kUnseen);
  const auto set = [&](char letter, int32_t id) {
    ids[std::toupper(letter)] = ids[std::tolower(letter)] = id;
  };
  for (int id = 0; id < std::ssize(letters); ++id) set(letters[id], id);
  if (letters == "ACGT") {
    set('U', ids['T']);
    set('N', kMissing);
  }
  return ids;
}

}  // namespace

void PrepareText(const v1::TextInput& spec, Column& column, const Preparation& work) {
  if (column.width() != 1) throw Invalid("{} takes one word a step, not a list", work.subject);
  column = Tokenize(column, spec);
  const bool ngrams = spec.ngrams() > 1;
  const std::vector<uint64_t> hashes = ngrams ? HashTokens(column) : std::vector<uint64_t>();
  NumberWords(column, spec.min_count(),
              spec.has_max_vocabulary() ? spec.max_vocabulary() : INT32_MAX, work);
  if (ngrams) {
    const int64_t words = 1 + work.fitted.vocabularies(0).words_size();
    column = WithNgrams(column, hashes, words, spec);
    work.fitted.set_tokens(words + spec.buckets());
  }
  SettleLayout(column, work);
}

void PrepareIds(const v1::IdsInput& spec, Column& column, const Preparation& work) {
  if (column.is_list() && column.width() != 1) {
    throw Invalid("{} takes one id a step, not a list", work.subject);
  }
  constexpr int64_t kExactInFloat = 1 << 24;
  int64_t limit = spec.has_count() ? spec.count() : kExactInFloat;
  if (!work.fitting()) limit = work.fitted.tokens();

  Column ids = ListColumn();
  ids.children = column.children;
  int32_t largest = 0;
  const int64_t width = column.width();
  for (int64_t row = 0; row < column.rows; ++row) {
    for (int64_t i = column.begin(row) * width; i < column.begin(row + 1) * width; ++i) {
      const float id = column.numbers[i];
      if (!std::isnan(id) && (id < 0 || id >= static_cast<float>(limit) || id != std::trunc(id))) {
        throw Invalid("{}: {} takes whole numbers from 0 to {}, not {}", work.locate(row),
                      work.subject, limit - 1, id);
      }
      ids.codes.push_back(std::isnan(id) ? kMissing : static_cast<int32_t>(id));
      largest = std::max(largest, ids.codes.back());
    }
    if (column.length(row) == 0) ids.codes.push_back(kMissing);
    ids.EndList();
  }
  column = std::move(ids);
  if (work.fitting()) work.fitted.set_tokens(spec.has_count() ? spec.count() : largest + 1);
  SettleLayout(column, work);
}

void PrepareAlphabet(const v1::AlphabetInput& spec, Column& column, const Preparation& work) {
  if (column.is_list()) throw Invalid("{} takes a string a row, not a list", work.subject);
  CheckFitsInMemory(static_cast<double>(column.rows * spec.length()) * sizeof(int32_t),
                    work.subject);
  const std::array<int32_t, 256> id_of = LetterIds(spec.letters());
  Column ids = ListColumn();
  for (int64_t row = 0; row < column.rows; ++row) {
    const int32_t code = column.codes[row];
    const std::string_view text =
        code == kMissing ? std::string_view() : column.dictionary.words()[code];
    const int64_t length =
        spec.has_length() ? spec.length() : std::max<int64_t>(1, std::ssize(text));
    if (std::ssize(text) > length) {
      throw Invalid("{}: {} letters, but the `length` of {} is {}", work.locate(row), text.size(),
                    work.subject, length);
    }
    const int64_t end = std::ssize(ids.codes) + length;
    if (spec.padding() == v1::AlphabetInput::PADDING_LEFT) {
      ids.codes.resize(end - text.size(), kMissing);
    }
    ForEachCharacter(text, [&](std::string_view letter) {
      ids.codes.push_back(id_of[static_cast<uint8_t>(letter[0])]);
      if (ids.codes.back() == kUnseen) {
        throw Invalid("{}: {} is not in the alphabet {} of {}", work.locate(row), Quoted(letter),
                      spec.letters(), work.subject);
      }
    });
    ids.codes.resize(end, kMissing);
    ids.EndList();
  }
  column = std::move(ids);
  work.fitted.set_tokens(std::ssize(spec.letters()));
  SettleLayout(column, work);
}

}  // namespace reprise
