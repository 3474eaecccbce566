#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"

namespace reprise {

// A key or a value, as it was written.
struct Word {
  std::string text;
  bool quoted = false;
  size_t offset = 0;  // In the filter, in bytes.
};

// A filter's syntax tree. `!=`, `!~` and `in` are spelt with the others.
struct Filter {
  enum Kind : std::uint8_t { kAll, kAny, kNot, kEqual, kLess, kAtMost, kGreater, kAtLeast, kMatch };

  Kind kind = kAll;
  std::vector<Filter> operands;  // Of the first three.
  Word key;                      // Of the rest.
  Word value;
};

// The grammar is in docs/history.md. A blank filter is kAll of nothing, which every run passes.
Filter ParseFilter(std::string_view text);

// The error for a fault at this offset: the message, the filter, and a `^` under the place.
Error FilterError(std::string_view text, size_t offset, std::string_view message);

}  // namespace reprise
