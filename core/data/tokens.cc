#include "core/data/tokens.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

namespace reprise {

Column Tokenize(const Column& text, const v1::TextInput& spec) {
  Column tokens = ListColumn();
  tokens.children = text.children;
  std::vector<std::string> words = text.dictionary.words();
  if (spec.lowercase()) {
    for (std::string& word : words) absl::AsciiStrToLower(&word);
  }
  std::vector<int32_t> recoded;
  if (text.is_list()) {
    for (const std::string& word : words) recoded.push_back(tokens.dictionary.Add(word));
  }

  const auto add = [&](std::string_view token) { tokens.AddWord(token); };
  for (int64_t row = 0; row < text.rows; ++row) {
    for (int64_t i = text.begin(row); i < text.begin(row + 1); ++i) {
      const int32_t code = text.codes[i];
      if (text.is_list()) {
        tokens.codes.push_back(code == kMissing ? kMissing : recoded[code]);
      } else if (code != kMissing && spec.unit() == v1::TextInput::UNIT_CHARACTERS) {
        ForEachCharacter(words[code], add);
      } else if (code != kMissing) {
        for (const std::string_view word :
             absl::StrSplit(words[code], absl::ByAsciiWhitespace(), absl::SkipEmpty())) {
          add(word);
        }
      }
    }
    const int64_t length = std::ssize(tokens.codes) - tokens.offsets.back();
    if (length == 0) tokens.codes.push_back(kMissing);  // No layer need handle an empty row.
    if (spec.has_max_length() && length > spec.max_length() && text.children.empty()) {
      tokens.codes.resize(tokens.offsets.back() + spec.max_length());
    }
    tokens.EndList();
  }
  return tokens;
}

}  // namespace reprise
