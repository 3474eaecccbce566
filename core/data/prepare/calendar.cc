#include "core/data/prepare/calendar.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <string>

namespace reprise {
namespace {

// From 1, or 0 for a word that is no month.
int MonthNamed(const std::string& word) {
  constexpr std::array<std::string_view, 12> kMonths{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const std::string lower = absl::AsciiStrToLower(word);
  const auto* found =
      std::ranges::find_if(kMonths, [&](std::string_view name) { return name.starts_with(lower); });
  return found == kMonths.end() ? 0 : static_cast<int>(found - kMonths.begin()) + 1;
}

// As a share of a day.
std::optional<double> TimeOfDay(std::string_view text) {
  static const RE2 kTime(
      R"((?i)(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])m)? ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)");
  if (text.empty()) return 0;
  int hour = 0;
  int minute = 0;
  std::optional<int> second;
  std::string half;
  if (!RE2::FullMatch(text, kTime, &hour, &minute, &second, &half) || hour > 24 || minute > 59) {
    return std::nullopt;
  }
  if (!half.empty()) hour = hour % 12 + (half == "p" || half == "P" ? 12 : 0);
  return ((hour * 60 + minute) * 60 + second.value_or(0)) / 86400.0;
}

}  // namespace

DateReadings ReadDate(std::string_view text) {
  static const RE2 kYearAndMonth(R"(\d{4}-\d\d)");
  if (RE2::FullMatch(text, kYearAndMonth)) return ReadDate(std::string(text) + "-01");
  static const RE2 kYearFirst(R"((\d{4})[-/.](\d\d?)[-/.](\d\d?))");
  static const RE2 kYearLast(R"((\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d))");
  static const RE2 kDayThenName(R"((\d\d?)\.?[- ]([A-Za-z]{3,9})\.?,?[- ](\d{4}|\d\d))");
  static const RE2 kNameThenDay(R"(([A-Za-z]{3,9})\.? (\d\d?),? (\d{4}))");
  int year = 0;
  int month = 0;
  int day = 0;
  std::string name;
  const bool either_order = RE2::Consume(&text, kYearLast, &day, &month, &year);
  if (!either_order && !RE2::Consume(&text, kYearFirst, &year, &month, &day) &&
      !RE2::Consume(&text, kDayThenName, &day, &name, &year) &&
      !RE2::Consume(&text, kNameThenDay, &name, &day, &year)) {
    return {};
  }
  if (!name.empty()) month = MonthNamed(name);
  if (year < 100) year += year < 69 ? 2000 : 1900;  // As POSIX has it.
  const std::optional<double> time = TimeOfDay(text);
  const auto days = [&](int of_month, int on_day) -> std::optional<double> {
    const std::chrono::year_month_day date = std::chrono::year(year) / of_month / on_day;
    if (!date.ok() || !time) return std::nullopt;
    return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) + *time;
  };
  return {days(month, day), either_order ? days(day, month) : days(month, day)};
}

}  // namespace reprise
