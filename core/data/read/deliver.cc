#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/read/cells.h"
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

std::vector<std::string> NamesWithoutHeader(const v1::DataSpec& data, size_t count) {
  std::vector<std::string> names(data.columns().begin(), data.columns().end());
  for (size_t i = 1; data.columns().empty() && i <= count; ++i) {
    names.push_back(fmt::format("column{}", i));
  }
  return names;
}

size_t ReadingThreads() { return std::clamp(std::thread::hardware_concurrency(), 1U, 8U); }

size_t FindColumn(const std::string& name, std::span<const std::string> names,
                  const std::string& file) {
  const auto count = std::ranges::count(names, name);
  if (count == 1) return std::ranges::find(names, name) - names.begin();
  if (count > 1) throw Invalid("{} has {} columns named {}", file, count, Quoted(name));
  constexpr size_t kShown = 20;
  std::vector<std::string> shown;
  for (const std::string& other : names.first(std::min(names.size(), kShown))) {
    shown.push_back(Quoted(other));
  }
  throw Invalid("{} has no column {}, only {}{}{}", file, Quoted(name), fmt::join(shown, ", "),
                names.size() > kShown ? " and more" : "", Suggestion(name, names));
}

void Deliver(std::map<std::string, Column> columns, const Reading& reading) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const auto& [name, column] : columns) names.push_back(name);
  if (reading.take_names) return reading.take_names(names);
  std::vector<Column> chunk;
  for (const Request& request : reading.requests) {
    Column& source = columns.at(names[FindColumn(request.column, names, reading.file)]);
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
