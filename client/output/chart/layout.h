#pragma once

#include <string>
#include <vector>

#include "client/output/chart/chart.h"

namespace reprise {

// A chart in the unit square, with (0, 0) at the bottom left. All text is safe on a terminal.
struct ChartLayout {
  struct Tick {
    double at = 0;
    std::string label;
  };
  // One bucket.
  struct Sample {
    double x = 0;
    double y = 0;
    double low = 0;
    double high = 0;
  };
  struct Trace {
    std::string label;
    std::vector<std::vector<Sample>> stretches;  // A bucket with no finite value ends one.
    std::vector<double> non_finite;
    std::vector<double> resumes;
  };

  std::string title;
  std::vector<Tick> x_ticks;
  std::vector<Tick> y_ticks;
  std::vector<Trace> traces;
};

// With about this many ticks on each axis.
ChartLayout LayOut(const Chart& chart, int x_ticks, int y_ticks);

}  // namespace reprise
