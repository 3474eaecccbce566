#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "reprise/v1/query.pb.h"

namespace reprise {

// Text as a CSV field. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string CsvText(std::string_view text);

// One value in its two forms.
struct Cell {
  static Cell Text(std::string_view text, size_t shown_bytes = 60);
  static Cell Integer(int64_t value);
  static Cell Figure(double value);
  static Cell Size(int64_t bytes);
  static Cell Time(int64_t unix_ms);
  // A run's value for a key.
  static Cell Of(const v1::Key& key, const v1::Cell& value, size_t shown_bytes = 60);

  std::string shown;  // Safe on a terminal.
  std::string csv;
  bool right = false;  // Aligned as a number.
};

class OutputTable {
 public:
  explicit OutputTable(const std::vector<std::string>& columns);

  // One cell for each column.
  void AddRow(std::vector<Cell> row) { rows_.push_back(std::move(row)); }

  // In aligned columns, of which those that are empty throughout are left out, as are the last
  // ones where the lines would be wider than this.
  std::string ToText(size_t max_width = SIZE_MAX) const;
  std::string ToCsv() const;

 private:
  std::vector<std::vector<Cell>> rows_;  // The header first.
};

}  // namespace reprise
