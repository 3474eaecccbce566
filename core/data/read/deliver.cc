#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/read/cells.h"
#include "core/data/read/column_names.h"
#include "core/data/read/readers.h"

namespace reprise {
namespace {

void WordsToNumbers(Column& column, const std::string& name, const Reading& reading) {
  const CellReader cells(reading.data, reading.data.decimal() == ",");
  std::vector<std::optional<float>> numbers;
  for (const std::string& word : column.dictionary.words()) numbers.push_back(cells.Number(word));
  for (int64_t row = 0; row < column.rows; ++row) {
    for (int64_t i = column.begin(row); i < column.begin(row + 1); ++i) {
      const int32_t code = column.codes[i];
      const std::optional<float> number = code == kMissing ? NAN : numbers[code];
      if (!number) {
        throw Invalid("{}, row {}, column {}: {}", reading.file, row + 1, Quoted(name),
                      NotANumber(column.dictionary.words()[code]));
      }
      column.numbers.push_back(*number);
    }
  }
  column.codes = {};
  column.dictionary = {};
}

void NumbersToWords(Column& column) {
  for (const float number : std::exchange(column.numbers, {})) {
    column.codes.push_back(std::isnan(number) ? kMissing
                                              : column.dictionary.Add(fmt::to_string(number)));
  }
}

}  // namespace

void Deliver(std::map<std::string, Column> columns, const Reading& reading) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const auto& [name, column] : columns) names.push_back(name);
  if (reading.take_names) return reading.take_names(names);
  std::vector<Column> chunk;
  for (const int position : FindColumns(reading.requests, names, reading.file)) {
    const Request& request = reading.requests[chunk.size()];
    Column& source = columns.at(names[position]);
    const bool shared = std::ranges::count(reading.requests, request.column, &Request::column) > 1;
    Column& column = chunk.emplace_back(shared ? Column(source) : std::move(source));
    if (request.type == CellType::kNumber && !column.codes.empty()) {
      WordsToNumbers(column, request.column, reading);
    } else if (request.type == CellType::kText && !request.image && !column.pixels.empty()) {
      throw Invalid("{}: the column {} holds images", reading.file, Quoted(request.column));
    } else if (request.type == CellType::kText) {
      NumbersToWords(column);
    }
  }
  reading.sink(std::move(chunk), 0);
}

}  // namespace reprise
