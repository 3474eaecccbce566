#pragma once

#include <cstdint>
#include <string>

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
};

// `column` was read as text, unless it is an array. A target is never taken for an id.
Profile ProfileColumn(const std::string& name, const Column& column, const v1::DataSpec& data,
                      bool is_target);

}  // namespace reprise
