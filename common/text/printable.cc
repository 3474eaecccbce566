#include "common/text/printable.h"

#include <fmt/format.h>
#include <utf8_validity.h>

#include <algorithm>
#include <bit>

namespace reprise {
namespace {

std::string Escaped(std::string_view text, std::string_view kept) {
  std::string result;
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text[0]);
    std::string_view character = text.substr(0, std::max(1, std::countl_one(first)));
    // Terminals also obey U+0080 to U+009F.
    const bool control =
        first < 0x20 || first == 0x7f || (character >= "\xc2\x80" && character <= "\xc2\x9f");
    if (utf8_range::IsStructurallyValid(character) &&
        (!control || kept.find(text[0]) != std::string_view::npos)) {
      result += character;
    } else {
      character = character.substr(0, 1);
      result += fmt::format("\\x{:02x}", first);
    }
    text.remove_prefix(character.size());
  }
  return result;
}

}  // namespace

std::string Printable(std::string_view text) { return Escaped(text, ""); }

std::string PrintableLines(std::string_view text) { return Escaped(text, "\n\t"); }

std::string Shortened(std::string_view text, size_t max_bytes) {
  constexpr std::string_view kEllipsis = "…";
  if (text.size() <= max_bytes) return std::string(text);
  text = text.substr(0, max_bytes - std::min(max_bytes, kEllipsis.size()));
  return fmt::format("{}{}", text.substr(0, utf8_range::SpanStructurallyValid(text)), kEllipsis);
}

}  // namespace reprise
