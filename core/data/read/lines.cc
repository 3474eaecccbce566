#include <re2/re2.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/read/cells.h"
#include "core/data/read/input.h"
#include "core/data/read/readers.h"

namespace reprise {

void ReadLines(const Reading& reading) {
  const RE2 pattern(reading.data.pattern(), RE2::Quiet);
  if (!pattern.ok()) throw Invalid("data.pattern: {}", pattern.error());
  if (pattern.NamedCapturingGroups().empty()) {
    throw Invalid("data.pattern: name a group for each column, as in (?P<label>\\w+)");
  }
  std::map<std::string, Column> columns;
  for (const auto& [name, group] : pattern.NamedCapturingGroups()) columns[name] = ScalarColumn();

  const CellReader cells(reading.data, /*decimal_comma=*/false);
  std::vector<std::string_view> groups(pattern.NumberOfCapturingGroups() + 1);
  const auto take = [&](std::string_view line, int64_t number) {
    line = Trimmed(line);
    if (!pattern.Match(line, 0, line.size(), RE2::ANCHOR_BOTH, groups.data(),
                       static_cast<int>(groups.size()))) {
      throw Invalid("{}, line {}: {} does not match data.pattern", reading.file, number,
                    Quoted(line));
    }
    for (const auto& [name, group] : pattern.NamedCapturingGroups()) {
      Column& column = columns[name];
      column.codes.push_back(cells.Word(groups[group], column.dictionary));
      ++column.rows;
    }
  };
  ForEachLine(reading.file, reading.data.encoding(), Lines::kKept, take);
  Deliver(std::move(columns), reading);
}

}  // namespace reprise
