#pragma once

#include <optional>
#include <string_view>

namespace reprise {

// The days since 1970 that a text spells, in each order in which it can be read. They differ only
// for the likes of 01/02/2024. A zone is ignored, since the local hour is what tells.
struct DateReadings {
  std::optional<double> day_first;
  std::optional<double> month_first;
};

// Reads 2024-02-01, 2024/2/1, 1.2.2024, 2/1/24, 1 Feb 2024 and February 1, 2024, each with or
// without a time such as T13:05:00Z or 1:05 PM.
DateReadings ReadDate(std::string_view text);

}  // namespace reprise
