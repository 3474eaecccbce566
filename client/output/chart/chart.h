#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reprise/v1/query.pb.h"

namespace reprise {

struct Curve {
  int64_t run_id = 0;
  std::string run_name;
  std::string metric;
  v1::ReadCurveResponse buckets;
  bool numbered = false;  // It has no steps, and goes by the order of logging.
};

// Curves on one pair of axes. Each is a line through its buckets' means, over a band from their
// least to their greatest value, which no smoothing narrows. A cross marks NaN or an infinity.
struct Chart {
  std::vector<Curve> curves;
  bool log_scale = false;
  double smoothing = 0;  // The weight of the past in an exponential moving average.
};

// Each throws kNotFound for a chart without points.
std::string DrawAsText(const Chart& chart, size_t columns, size_t rows, bool colour);
std::string DrawAsSvg(const Chart& chart);

}  // namespace reprise
