#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace reprise::kernels {

// The order in which a recurrent layer visits the steps of a padded batch, leaving out padding.
// The batch's rows are dealt to lanes, which run apart from one another. In a lane, rows go from
// longest to shortest, so those still running at any step are its first.
struct Packing {
  struct Lane {
    int64_t first = 0;            // Its first place in `positions`.
    std::vector<int64_t> rows;    // The batch's rows.
    std::vector<int64_t> counts;  // How many of them run at each step.
  };
  std::vector<Lane> lanes;
  // Lane by lane, then step by step: row × steps + step, in the padded batch.
  std::vector<int64_t> positions;
  bool ragged = false;
};

// With `reverse`, each row is visited from its own last step to its first.
Packing Pack(std::span<const int64_t> lengths, int64_t steps, int lanes, bool reverse);

}  // namespace reprise::kernels
