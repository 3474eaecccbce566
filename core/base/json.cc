#include "core/base/json.h"

#include <algorithm>

namespace reprise {

int JsonDepth(std::string_view text) {
  int depth = 0;
  int deepest = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') in_string = !in_string;
    if (!in_string && (c == '[' || c == '{')) deepest = std::max(deepest, ++depth);
    if (!in_string && (c == ']' || c == '}')) --depth;
  }
  return deepest;
}

nlohmann::json ParseShallowJson(std::string_view text) {
  // Not by the parser's callback, with which its time grows as the square of a list's length.
  constexpr int kMaxDepth = 64;
  if (JsonDepth(text) > kMaxDepth) {
    throw nlohmann::json::other_error::create(0, "it nests over 64 deep", nullptr);
  }
  return nlohmann::json::parse(text);
}

}  // namespace reprise
