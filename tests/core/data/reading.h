#pragma once

#include <fmt/ranges.h>

#include "core/data/table.h"
#include "core/spec/load.h"
#include "tests/core/support/scratch.h"

namespace reprise::test {

// The values of a column, as text.
inline std::string Show(const Column& column) {
  std::vector<std::string> values;
  values.reserve(column.numbers.size() + column.codes.size());
  for (const float number : column.numbers) values.push_back(fmt::to_string(number));
  for (const int32_t code : column.codes)
    values.push_back(code == kMissing ? "-" : column.dictionary.words()[code]);
  return fmt::format("{}{}", fmt::join(values, "|"),
                     column.is_list() ? fmt::format(" {}", column.offsets) : "");
}

// Reads one file with these changes to `data`, and shows each field on a line.
inline std::string Read(const std::string& name, std::string_view bytes,
                        const std::vector<Field>& fields,
                        const std::vector<std::string>& overrides = {}) {
  const Scratch scratch;
  v1::JobSpec spec;
  spec.mutable_data()->add_train(scratch.Write(name, bytes));
  ApplyOverrides(spec, overrides);
  std::string shown;
  for (const Column& column : ReadTable(spec.data(), fields, [](std::string_view) {}).columns)
    shown += Show(column) + "\n";
  return shown;
}

}  // namespace reprise::test
