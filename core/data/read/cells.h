#pragma once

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
  // The word's code, or kMissing.
  int32_t Word(std::string_view cell, Dictionary& dictionary) const;

 private:
  bool IsMissing(std::string_view cell) const;

  std::vector<std::string> missing_;
  bool decimal_comma_;
};

// A cell without the white space around it.
std::string_view Trimmed(std::string_view cell);

// The advice for a cell of a number column that is no number.
std::string NotANumber(std::string_view cell);

}  // namespace reprise
