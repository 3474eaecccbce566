#include "core/model/shape.h"

#include <fmt/format.h>

namespace reprise {

std::string Shape::ToString() const {
  const std::string features =
      tokens ? fmt::format("tokens of {}", width) : fmt::format("× {}", width);
  switch (layout) {
    case Layout::kVector:
      return fmt::format("a vector of {}", width);
    case Layout::kSequence:
      return fmt::format("a sequence of {} {}", length > 0 ? std::to_string(length) : "n",
                         features);
    case Layout::kImage:
      return fmt::format("an image of {} × {} {}", height, length, features);
    case Layout::kLeaves:
      return fmt::format("a tree's leaves, n {}", features);
    case Layout::kNodes:
      return fmt::format("a tree's nodes, n {}", features);
  }
  return "";
}

}  // namespace reprise
