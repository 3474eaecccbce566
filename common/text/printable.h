#pragma once

#include <string>
#include <string_view>

namespace reprise {

// Text that is safe on a terminal and in a protobuf string: control characters and bytes that are
// not UTF-8 become `\xNN`.
std::string Printable(std::string_view text);

// The same, keeping line breaks and tabs.
std::string PrintableLines(std::string_view text);

// At most this many bytes of valid UTF-8, with "…" where it was cut.
std::string Shortened(std::string_view text, size_t max_bytes);

}  // namespace reprise
