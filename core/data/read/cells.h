#pragma once

#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/data/column.h"
#include "reprise/v1/data.pb.h"

namespace reprise {

// How the text of a cell reads as a number or a word.
class CellReader {
 public:
  CellReader(const v1::DataSpec& data, bool decimal_comma);

  // NaN for a missing value; nothing for text that is no number.
  std::optional<float> Number(std::string_view cell) const;
  // The same for a cell that is a bare number; false for any other. A large file's time goes here.
  bool PlainNumber(std::string_view cell, double& number) const {
    if (decimal_comma_ || !missing_.empty()) return false;
    const auto [end, error] = std::from_chars(cell.begin(), cell.end(), number);
    return error == std::errc() && end == cell.end() &&
           std::abs(number) <= std::numeric_limits<float>::max();
  }
  // The word's code, or kMissing. `7.0` is the word `7`.
  int32_t Word(std::string_view cell, Dictionary& dictionary) const;

 private:
  bool IsMissing(std::string_view cell) const;

  std::vector<std::string> missing_;
  bool decimal_comma_;
  // By the spec and not by a guess, so that every file's words are spelt alike.
  bool point_marks_thousands_;
};

// A cell without the white space around it.
std::string_view Trimmed(std::string_view cell);

// Whether a cell is one of the usual words for an absent number or date, such as `NA`.
bool MeansMissing(std::string_view cell);

// The advice for a cell of a number column that is no number.
std::string NotANumber(std::string_view cell);

}  // namespace reprise
