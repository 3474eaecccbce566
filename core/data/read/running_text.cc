#include <absl/strings/str_replace.h>

#include <algorithm>

#include "core/base/memory.h"
#include "core/data/read/input.h"
#include "core/data/read/readers.h"
#include "core/data/tokens.h"

namespace reprise {

Column ReadCharacters(const v1::DataSpec& data, const std::string& file) {
  const std::string text =
      absl::StrReplaceAll(TextFile(file, data.encoding()).ReadAll(), {{"\r\n", "\n"}});
  CheckFitsInMemory(static_cast<double>(text.size()) * sizeof(int32_t) * 4, file);
  Column characters = ScalarColumn();
  ForEachCharacter(text, [&](std::string_view character) { characters.AddWord(character); });
  characters.rows = std::ssize(characters.codes);
  return characters;
}

void CutWindows(const Column& text, int64_t begin, int64_t length, const Reading& reading) {
  std::map<std::string, Column> columns;
  for (const auto& [name, shift] : {std::pair{"text", 0}, std::pair{"next", 1}}) {
    Column& column = columns[name] = ListColumn();
    column.dictionary = text.dictionary;
    const auto first = text.codes.begin() + begin + shift;
    for (int64_t start = 0; start < length - 1; start += reading.data.window()) {
      column.codes.insert(column.codes.end(), first + start,
                          first + std::min(start + reading.data.window(), length - 1));
      column.EndList();
    }
  }
  Deliver(std::move(columns), reading);
}

}  // namespace reprise
