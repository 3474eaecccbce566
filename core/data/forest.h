#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/data/column.h"

namespace reprise {

// A batch of binary trees with its nodes in order of height, so that each level can be computed at
// once: first the leaves, then the inner nodes.
struct Forest {
  // Level k is the nodes from levels[k] up to levels[k + 1]. Level 0 is the leaves.
  std::vector<int64_t> levels;
  // For each inner node, its left child and then its right.
  std::vector<int64_t> children;
  // For each node, its tree in the batch, and its position among the column's values.
  std::vector<int64_t> trees;
  std::vector<int64_t> values;
  // For each tree.
  std::vector<int64_t> roots;

  int64_t leaves() const { return levels[1]; }
  int64_t nodes() const { return levels.back(); }
};

Forest GatherForest(const Column& trees, std::span<const int64_t> rows);

}  // namespace reprise
