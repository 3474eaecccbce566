#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace reprise {

// Parses JSON from a file that may be hostile, leaving out each member named `dropped`. Throws
// nlohmann's errors, also for nesting so deep that walking it would overflow the stack.
inline nlohmann::json ParseShallowJson(std::string_view text, std::string_view dropped = {}) {
  using Json = nlohmann::json;
  constexpr int kMaxDepth = 64;
  return Json::parse(text, [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > kMaxDepth) throw Json::other_error::create(0, "it nests over 64 deep", nullptr);
    return dropped.empty() || event != Json::parse_event_t::key ||
           value.get_ref<const std::string&>() != dropped;
  });
}

}  // namespace reprise
