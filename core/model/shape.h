#pragma once

#include <cstdint>
#include <string>

namespace reprise {

enum class Layout : uint8_t { kVector, kSequence, kImage, kLeaves, kNodes };

// What one example looks like at some point in a model. See Flow.
struct Shape {
  Layout layout = Layout::kVector;
  // The features or channels; for tokens, how many distinct ones there are.
  int64_t width = 0;
  // A sequence's steps, or 0 where they vary; an image's columns.
  int64_t length = 0;
  int64_t height = 0;
  bool tokens = false;
  // Whether the second half of the features ran from the last step to the first.
  bool bidirectional = false;

  // Whether batches differ in their number of positions.
  bool ragged() const {
    return layout == Layout::kLeaves || layout == Layout::kNodes ||
           (layout == Layout::kSequence && length == 0);
  }
  bool operator==(const Shape& other) const { return ToString() == other.ToString(); }

  // Such as "a sequence of 50 × 4".
  std::string ToString() const;
};

}  // namespace reprise
