#include "client/output/table.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/output/format.h"
#include "common/text/printable.h"

namespace reprise {
namespace {

// The columns that text takes on a terminal, by the estimate with which fmt pads it.
size_t Width(const std::string& text) {
  return text.size() - (fmt::formatted_size("{:{}}", text, text.size()) - text.size());
}

}  // namespace

std::string CsvText(std::string_view text) {
  std::string field = PrintableLines(text);
  if (field.find_first_of("=+-@\t") == 0) field.insert(0, "'");
  if (field.find_first_of(",\"\n") == std::string::npos) return field;
  return '"' + absl::StrReplaceAll(field, {{"\"", "\"\""}}) + '"';
}

Cell Cell::Text(std::string_view text, size_t shown_bytes) {
  return {Shortened(Printable(text), shown_bytes), CsvText(text)};
}

Cell Cell::Integer(int64_t value) { return {std::to_string(value), std::to_string(value), true}; }

Cell Cell::Figure(double value) { return {FormatFigure(value), fmt::format("{}", value), true}; }

Cell Cell::Size(int64_t bytes) {
  return {.shown = FormatBytes(bytes), .csv = std::to_string(bytes), .right = true};
}

Cell Cell::Time(int64_t unix_ms) { return {FormatTime(unix_ms), FormatSeconds(unix_ms)}; }

Cell Cell::Of(const v1::Key& key, const v1::Cell& value, size_t shown_bytes) {
  if (!value.has_number()) return Text(value.text(), shown_bytes);
  const double number = value.number();
  if (key.unit() == v1::Key::UNIT_UNIX_MS) return Time(std::llround(number));
  if (key.kind() == v1::Key::KIND_METRIC) return Figure(number);
  const std::string exact = fmt::format("{}", number);
  const bool is_duration = key.unit() == v1::Key::UNIT_SECONDS;
  return {is_duration ? FormatDuration(std::llround(number * 1000)) : exact, exact, true};
}

OutputTable::OutputTable(const std::vector<std::string>& columns) : rows_(1) {
  for (const std::string& column : columns) rows_[0].push_back(Cell::Text(column));
}

std::string OutputTable::ToText(size_t max_width) const {
  size_t used = 0;
  std::vector<std::string> lines(rows_.size());
  for (size_t column = 0; column < rows_[0].size(); ++column) {
    size_t width = 0;
    bool right = false;
    for (size_t row = 1; row < rows_.size(); ++row) {
      width = std::max(width, Width(rows_[row].at(column).shown));
      right = right || rows_[row][column].right;
    }
    if (width == 0) continue;
    width = std::max(width, Width(rows_[0][column].shown));
    if (used > 0 && used + width > max_width) break;
    used += width + 2;
    for (size_t row = 0; row < rows_.size(); ++row) {
      const std::string& text = rows_[row][column].shown;
      lines[row] +=
          right ? fmt::format("{:>{}}  ", text, width) : fmt::format("{:{}}  ", text, width);
    }
  }
  std::string text;
  for (const std::string& line : lines) {
    text += fmt::format("{}\n", absl::StripTrailingAsciiWhitespace(line));
  }
  return text;
}

std::string OutputTable::ToCsv() const {
  std::string text;
  for (const std::vector<Cell>& row : rows_) {
    for (const Cell& cell : row) text += cell.csv + (&cell == &row.back() ? '\n' : ',');
  }
  return text;
}

}  // namespace reprise
