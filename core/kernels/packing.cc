#include "core/kernels/packing.h"

#include <algorithm>
#include <numeric>

namespace reprise::kernels {

Packing Pack(std::span<const int64_t> lengths, int64_t steps, int lanes, bool reverse) {
  std::vector<int64_t> order(lengths.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int64_t row) { return lengths[row]; });

  Packing packing{.lanes = std::vector<Packing::Lane>(lanes),
                  .ragged = lengths[order.back()] != steps};
  for (size_t i = 0; i < order.size(); ++i) packing.lanes[i % lanes].rows.push_back(order[i]);
  for (Packing::Lane& lane : packing.lanes) {
    lane.first = std::ssize(packing.positions);
    lane.counts.resize(lengths[lane.rows.front()]);
    for (int64_t step = 0; step < std::ssize(lane.counts); ++step) {
      for (const int64_t row : lane.rows) {
        if (step >= lengths[row]) break;
        packing.positions.push_back(row * steps + (reverse ? lengths[row] - 1 - step : step));
        ++lane.counts[step];
      }
    }
  }
  return packing;
}

}  // namespace reprise::kernels
