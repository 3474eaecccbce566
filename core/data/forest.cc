#include "core/data/forest.h"

#include <algorithm>
#include <numeric>

namespace reprise {

Forest GatherForest(const Column& trees, std::span<const int64_t> rows) {
  Forest forest{.levels = {0, 0}};
  std::vector<int64_t> heights;
  for (const int64_t row : rows) {
    const size_t base = heights.size();
    for (int64_t value = trees.begin(row); value < trees.begin(row + 1); ++value) {
      const auto [left, right] = trees.children[value];
      const int64_t height =
          left < 0 ? 0 : 1 + std::max(heights[base + left], heights[base + right]);
      heights.push_back(height);
      forest.levels.resize(std::max<size_t>(forest.levels.size(), height + 2));
      ++forest.levels[height + 1];
    }
  }
  std::partial_sum(forest.levels.begin(), forest.levels.end(), forest.levels.begin());

  forest.trees.resize(forest.nodes());
  forest.values.resize(forest.nodes());
  forest.children.resize(2 * (forest.nodes() - forest.leaves()));
  std::vector<int64_t> next = forest.levels;
  std::vector<int64_t> placed;
  for (const int64_t row : rows) {
    const size_t base = placed.size();
    for (int64_t value = trees.begin(row); value < trees.begin(row + 1); ++value) {
      const int64_t node = next[heights[placed.size()]]++;
      placed.push_back(node);
      forest.trees[node] = std::ssize(forest.roots);
      forest.values[node] = value;
      const auto [left, right] = trees.children[value];
      if (left < 0) continue;
      forest.children[2 * (node - forest.leaves())] = placed[base + left];
      forest.children[2 * (node - forest.leaves()) + 1] = placed[base + right];
    }
    forest.roots.push_back(placed.back());
  }
  return forest;
}

}  // namespace reprise
