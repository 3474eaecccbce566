#include <algorithm>
#include <cmath>

#include "core/data/prepare/steps.h"

namespace reprise {
namespace {

// Quantiles of sorted values. One value counts for at most a bin, or a column of mostly zeros
// would spend all its edges on them.
void PlaceEdges(std::span<const float> sorted, int64_t bins, v1::Bins& out) {
  std::vector<float> capped;
  const size_t cap = 1 + sorted.size() / bins;
  for (size_t i = 0; i < sorted.size(); ++i) {
    if (i < cap || sorted[i - cap] != sorted[i]) capped.push_back(sorted[i]);
  }
  constexpr float kNarrowestBin = 1e-6F;
  for (int64_t i = 0; i <= bins && !capped.empty(); ++i) {
    const float edge = capped[(capped.size() - 1) * i / bins];
    if (i == 0 || edge - *out.edges().rbegin() > kNarrowestBin) out.add_edges(edge);
  }
  if (out.edges().empty()) out.add_edges(0);
}

}  // namespace

void FitBins(const Column& column, int64_t bins, const Preparation& work) {
  constexpr size_t kSampledRows = 50'000;
  const size_t stride = 1 + work.fit_rows.size() / kSampledRows;
  const int64_t width = column.width();
  std::vector<float> values;
  for (int64_t c = 0; c < width; ++c) {
    values.clear();
    for (size_t r = 0; r < work.fit_rows.size(); r += stride) {
      ForEachValue(column, work.fit_rows.subspan(r, 1), [&](int64_t value) {
        const float number = column.numbers[value * width + c];
        if (!std::isnan(number)) values.push_back(number);
      });
    }
    std::ranges::sort(values);
    PlaceEdges(values, bins, *work.fitted.add_bins());
  }
}

}  // namespace reprise
