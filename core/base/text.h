#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace reprise {

// The finite number that the whole text spells: `0.001`, `1e-3`, `+1E-3`. One rule for specs,
// overrides, filters and data.
std::optional<double> ParseNumber(std::string_view text);

// "; did you mean `x`?" for the nearest candidate, or nothing where none is near.
std::string Suggestion(std::string_view given, std::span<const std::string> candidates);

// Users' text for a message: in quotes, cut short, with control characters and invalid UTF-8
// escaped.
std::string Quoted(std::string_view text);

}  // namespace reprise
