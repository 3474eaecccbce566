#include "core/data/read/cells.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/base/text.h"

namespace reprise {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00a0";

// Numbers as spreadsheets write them: with thousands marks, a decimal comma or a true minus sign.
std::optional<double> ParseFormatted(std::string_view cell, bool decimal_comma) {
  static const RE2 kGroupedWithPoint(
      R"([-+−]?[1-9]\d{0,2}(?:(?:,\d\d)*[,' ’\x{a0}\x{202f}]\d{3})+(?:\.\d*)?)");
  static const RE2 kGroupedWithComma(
      R"([-+−]?[1-9]\d{0,2}(?:[.' ’\x{a0}\x{202f}]\d{3})+(?:,\d*)?)");
  std::string text = absl::StrReplaceAll(cell, {{"−", "-"}});
  const char mark = decimal_comma ? ',' : '.';
  if (RE2::FullMatch(cell, decimal_comma ? kGroupedWithComma : kGroupedWithPoint)) {
    std::erase_if(text, [&](char c) { return !absl::ascii_isdigit(c) && c != mark && c != '-'; });
  }
  if (decimal_comma) {
    if (absl::StrContains(text, '.')) return std::nullopt;
    std::ranges::replace(text, ',', '.');
  }
  return ParseNumber(text);
}

// The same, with a currency sign or as a percentage.
std::optional<double> ParseAmount(std::string_view cell, bool decimal_comma) {
  const bool percent = absl::ConsumeSuffix(&cell, "%");
  std::string text(cell);
  if (!percent) {
    static const RE2 kCurrency(R"(^([-+−]?)[$€£¥₹] ?|[$€£¥₹]$)");
    RE2::Replace(&text, kCurrency, "\\1");
  }
  const std::optional<double> number = ParseFormatted(Trimmed(text), decimal_comma);
  return number && percent ? *number / 100 : number;
}

// `7` for `7.0`, which is how pandas writes a column of whole numbers that has gaps.
std::string_view WithoutZeroFraction(std::string_view cell) {
  if (!cell.ends_with('0')) return cell;
  const size_t point = cell.find_last_not_of('0');
  if (point == std::string_view::npos || cell[point] != '.') return cell;
  std::string_view digits = cell.substr(0, point);
  absl::ConsumePrefix(&digits, "-");
  const bool whole = !digits.empty() && std::ranges::all_of(digits, absl::ascii_isdigit);
  return whole ? cell.substr(0, point) : cell;
}

}  // namespace

std::string_view Trimmed(std::string_view cell) {
  do {
    cell = absl::StripAsciiWhitespace(cell);
  } while (absl::ConsumePrefix(&cell, kNoBreakSpace) || absl::ConsumeSuffix(&cell, kNoBreakSpace));
  return cell;
}

bool MeansMissing(std::string_view cell) {
  constexpr std::array kWords{"NA", "N/A", "#N/A", "NaN", "NaT", "null", "?"};
  return std::ranges::any_of(kWords,
                             [&](const char* word) { return absl::EqualsIgnoreCase(cell, word); });
}

std::string NotANumber(std::string_view cell) {
  return fmt::format(
      "{} is not a number that a float holds. Mend it, list it under data.missing, or read the "
      "column as a category",
      Quoted(cell));
}

CellReader::CellReader(const v1::DataSpec& data, bool decimal_comma)
    : missing_(data.missing().begin(), data.missing().end()),
      decimal_comma_(decimal_comma),
      point_marks_thousands_(data.decimal() == ",") {}

bool CellReader::IsMissing(std::string_view cell) const {
  return cell.empty() || std::ranges::find(missing_, cell) != missing_.end();
}

std::optional<float> CellReader::Number(std::string_view cell) const {
  cell = Trimmed(cell);
  if (IsMissing(cell)) return NAN;
  std::optional<double> number = decimal_comma_ ? std::nullopt : ParseNumber(cell);
  if (!number) {
    const auto is = [&](std::string_view word) { return absl::EqualsIgnoreCase(cell, word); };
    if (MeansMissing(cell)) return NAN;
    if (is("true") || is("false")) return is("true") ? 1.0F : 0.0F;
    number = ParseFormatted(cell, decimal_comma_);
    if (!number) number = ParseAmount(cell, decimal_comma_);
  }
  if (!number || std::abs(*number) > std::numeric_limits<float>::max()) return std::nullopt;
  return static_cast<float>(*number);
}

int32_t CellReader::Word(std::string_view cell, Dictionary& dictionary) const {
  cell = Trimmed(cell);
  const std::string_view written = cell;
  if (!point_marks_thousands_) cell = WithoutZeroFraction(cell);
  if (IsMissing(written) || IsMissing(cell)) return kMissing;
  if (!absl::StrContains(cell, '\r')) return dictionary.Add(cell);
  return dictionary.Add(absl::StrReplaceAll(cell, {{"\r\n", "\n"}, {"\r", "\n"}}));
}

}  // namespace reprise
