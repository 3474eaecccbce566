#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/prepare/calendar.h"
#include "core/data/prepare/steps.h"
#include "core/data/read/cells.h"

namespace reprise {
namespace {

constexpr std::array kPeriodsInDays{365.2425, 7.0, 1.0};
constexpr int64_t kDateWidth = 1 + 2 * kPeriodsInDays.size();

// A date that can be read in one order only settles the order of all.
void SettleDateOrder(const v1::DateInput& spec, const Column& column,
                     std::span<const DateReadings> dates, const Preparation& work) {
  if (spec.has_day_first()) work.fitted.set_day_first(spec.day_first());
  if (work.fitted.has_day_first()) return;
  const std::string* ambiguous = nullptr;
  for (size_t code = 0; code < dates.size(); ++code) {
    const auto& [day_first, month_first] = dates[code];
    if (day_first.has_value() != month_first.has_value()) {
      return work.fitted.set_day_first(day_first.has_value());
    }
    if (day_first != month_first) ambiguous = &column.dictionary.words()[code];
  }
  if (ambiguous == nullptr) return;
  throw Invalid(
      "in {}, {} could start with the day or the month; set model.inputs.{}.date.day_first to "
      "true or false, or write dates as 2024-12-31",
      work.subject, Quoted(*ambiguous), work.fitted.name());
}

}  // namespace

void DatesToNumbers(const v1::DateInput& spec, Column& column, const Preparation& work) {
  const std::vector<std::string>& words = column.dictionary.words();
  std::vector<DateReadings> dates(words.size());
  std::ranges::transform(words, dates.begin(), ReadDate);
  SettleDateOrder(spec, column, dates, work);
  if (column.width() != 1) throw Invalid("{} takes one date a step, not a list", work.subject);

  const bool day_first = work.fitted.day_first();
  for (int64_t value = 0; value < std::ssize(column.codes); ++value) {
    const int32_t code = column.codes[value];
    std::optional<double> days = NAN;
    if (code != kMissing && !MeansMissing(words[code])) {
      days = day_first ? dates[code].day_first : dates[code].month_first;
    }
    if (!days) {
      throw Invalid(
          "{}: {} is not a date{}, which {} needs. Mend it, or list it under data.missing",
          work.locate(RowOf(column, value)), Quoted(words[code]),
          work.fitted.has_day_first() ? " in the order of the others" : "", work.subject);
    }
    column.numbers.push_back(static_cast<float>(*days));
    for (const double period : kPeriodsInDays) {
      const double angle = 2 * std::numbers::pi * std::fmod(*days, period) / period;
      column.numbers.push_back(static_cast<float>(std::sin(angle)));
      column.numbers.push_back(static_cast<float>(std::cos(angle)));
    }
  }
  column.shape = {kDateWidth};
  column.codes = {};
  column.dictionary = {};
}

}  // namespace reprise
