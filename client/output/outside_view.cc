#include "client/output/outside_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace reprise {

void OutsideView::Show(const v1::WatchRunResponse& response) {
  const v1::PointBatch& points = response.points();
  for (int i = 0; i < points.steps_size(); ++i) {
    const std::string& name = points.names().at(static_cast<int>(points.name_indexes(i)));
    const bool new_step = points.steps(i) != step_ || figures_.contains(name);
    if (new_step && time_ms_ >= next_line_ms_) PrintFigures();
    figures_[name] = points.values(i);
    step_ = points.steps(i);
    // A script may give any times, and sums of them must not overflow.
    time_ms_ = std::clamp<int64_t>(points.times_ms(i), 0, INT64_MAX / 2);
    if (!first_time_ms_) first_time_ms_ = time_ms_;
  }
  // What was there at the start is shown at once, and not when the next step comes.
  if (response.has_run() && !std::exchange(caught_up_, true)) PrintFigures();
  for (const v1::Event& event : response.events()) {
    PrintFigures();
    fmt::print(lines_, "{}\n", DescribeEvent(event));
  }
  if (response.run().has_quiet_since_ms())
    fmt::print(lines_, "quiet since {}\n", FormatTime(response.run().quiet_since_ms()));
  std::fflush(lines_);
}

void OutsideView::PrintFigures() {
  if (figures_.empty()) return;
  fmt::print(lines_, "step {}  {}\n", step_, FormatFigures(std::exchange(figures_, {})));
  next_line_ms_ = time_ms_ + std::max<int64_t>(1000, (time_ms_ - first_time_ms_.value_or(0)) / 100);
}

}  // namespace reprise
