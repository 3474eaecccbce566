#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/data/column.h"
#include "reprise/v1/data.pb.h"

namespace reprise {

// What a sample of a column seems to hold.
struct Profile {
  enum Kind : uint8_t {
    kUseless,  // Empty, constant, or an id.
    kNumber,
    kCategory,
    kText,
    kCharacters,  // Text that spaces do not divide.
    kDna,
    kDate,
    kImageFiles,
    kPixels,
    kVector,      // Several numbers a row, always as many.
    kNumberList,  // One or more numbers at each step.
    kWordList,
  };

  std::string name;
  Kind kind = kUseless;
  // The evidence, for a comment.
  std::string reason;
  // Over the values that are present.
  int64_t distinct = 0;
  // The least and the most bytes of a string, steps of a list, or pixels of an image's sides.
  int64_t shortest = 0;
  int64_t longest = 0;
  // For numbers: whether they are all the whole numbers from 0 or 1 up to some other.
  bool counts_up = false;
  // The words, such as `NA`, that were counted as missing.
  std::vector<std::string> missing_words;
};

// What is known of a column beside its values.
struct ColumnRole {
  bool is_target = false;  // A target is never taken for an id.
  bool has_unread_rows = false;
};

// `column` was read as text, unless it is an array.
Profile ProfileColumn(const std::string& name, const Column& column, const v1::DataSpec& data,
                      ColumnRole role);

}  // namespace reprise
