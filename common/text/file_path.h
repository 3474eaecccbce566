#pragma once

#include <absl/strings/str_split.h>

#include <string_view>

#include "common/text/printable.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise {

// Throws kInvalidArgument unless this can be the path of a run's file. Such a path, put after any
// folder, names a file inside that folder.
inline void RequireFilePath(std::string_view path) {
  constexpr size_t kLongestPath = 1024;
  constexpr size_t kLongestName = 255;
  bool good = path.size() <= kLongestPath && Printable(path) == path;
  for (const std::string_view name : absl::StrSplit(path, '/')) {
    good = good && !name.empty() && name != "." && name != ".." && name.size() <= kLongestName;
  }
  if (good) return;
  throw Invalid(
      "{} is no path inside a run: give up to {} bytes of printable names between `/`, of which "
      "none is empty, `.`, `..` or over {} bytes",
      Quoted(path), kLongestPath, kLongestName);
}

}  // namespace reprise
