#include "core/kernels/tree_lstm.h"

#include "core/kernels/math.h"
#include "core/kernels/product.h"

namespace reprise::kernels {

// One node. Its gates hold their arguments, then their values, then the arguments' gradients.
struct TreeNode {
  int64_t n;
  float* g;
  float* c;
  // Null for a leaf.
  float* c_left;
  float* c_right;

  void Forward(float* h) const {
    ForEachLane(2 * n, [*this](int64_t j) { g[j] = Sigmoid(g[j]); });
    ForEachLane(n, [*this](int64_t j) { c[j] = g[j] * (g[2 * n + j] = Tanh(g[2 * n + j])); });
    ForEachLane(c_left != nullptr ? n : 0, [*this](int64_t j) {
      const float left = g[3 * n + j] = Sigmoid(g[3 * n + j]);
      const float right = g[4 * n + j] = Sigmoid(g[4 * n + j]);
      c[j] += left * c_left[j] + right * c_right[j];
    });
    ForEachLane(n, [*this, h](int64_t j) { h[j] = g[n + j] * Tanh(c[j]); });
  }

  // `dh` and `dc` come from the parent. Writes the children's dc side by side.
  void Backward(const float* dy, const float* dh_above, float* dc, float* dc_below) const {
    ForEachLane(n, [=, *this](int64_t j) {
      const float input = g[j];
      const float output = g[n + j];
      const float update = g[2 * n + j];
      const float squashed = Tanh(c[j]);
      const float dh = dy[j] + dh_above[j];
      const float total = dc[j] += dh * output * (1 - squashed * squashed);
      g[j] = total * update * input * (1 - input);
      g[n + j] = dh * squashed * output * (1 - output);
      g[2 * n + j] = total * input * (1 - update * update);
    });
    ForEachLane(c_left != nullptr ? n : 0, [=, *this](int64_t j) {
      const float left = g[3 * n + j];
      const float right = g[4 * n + j];
      g[3 * n + j] = dc[j] * c_left[j] * left * (1 - left);
      g[4 * n + j] = dc[j] * c_right[j] * right * (1 - right);
      dc_below[j] = dc[j] * left;
      dc_below[n + j] = dc[j] * right;
    });
  }
};

TreeLstm::TreeLstm(TreeParameters<Matrix> parameters, std::span<const int64_t> levels,
                   std::span<const int64_t> children)
    : parameters_(parameters),
      levels_(levels),
      children_(children),
      units_(parameters.weight_inner.cols / 2),
      leaves_(levels[1]) {
  const int64_t inner = levels.back() - leaves_;
  leaf_gates_ = Allocate(leaves_, 3 * units_);
  inner_gates_ = Allocate(inner, 5 * units_);
  pairs_ = Allocate(inner, 2 * units_);
  c_ = Allocate(levels.back(), units_);
}

Matrix TreeLstm::Allocate(int64_t rows, int64_t cols) {
  return Matrix{buffers_.emplace_back(rows * cols).get(), rows, cols}.Ragged();
}

TreeNode TreeLstm::NodeAt(int64_t node) const {
  if (node < leaves_) return {units_, leaf_gates_.Row(node), c_.Row(node), nullptr, nullptr};
  const int64_t inner = node - leaves_;
  return {units_, inner_gates_.Row(inner), c_.Row(node), c_.Row(children_[2 * inner]),
          c_.Row(children_[2 * inner + 1])};
}

void TreeLstm::Forward(Matrix x, Matrix h) {
  x_ = x.Ragged();
  float* bias = Allocate(1, 5 * units_).data;
  std::copy_n(parameters_.bias.data, 4 * units_, bias);
  std::copy_n(bias + 3 * units_, units_, bias + 4 * units_);

  PackedMatrix(parameters_.weight_leaf.T()).Multiply(x_, leaf_gates_, {.bias = bias});
  const PackedMatrix inner_weights(parameters_.weight_inner.T());
  for (size_t level = 0; level + 1 < levels_.size(); ++level) {
    const int64_t first = levels_[level];
    const int64_t count = levels_[level + 1] - first;
    if (level > 0) {
      const int64_t inner = first - leaves_;
      GatherRows(h, &children_[2 * inner], {pairs_.Row(inner), 2 * count, units_});
      inner_weights.Multiply(pairs_.Rows(inner, count), inner_gates_.Rows(inner, count),
                             {.bias = bias});
    }
    ParallelFor(count, 20 * units_, [=, this](int64_t begin, int64_t end) {
      for (int64_t node = first + begin; node < first + end; ++node)
        NodeAt(node).Forward(h.Row(node));
    });
  }
}

void TreeLstm::Backward(Matrix dy, Matrix dx, const TreeParameters<GradientSink>& sinks) {
  // What a node gets from its parent lies in the slot that it has among `children_`. Roots come
  // after those, and get zeros.
  const int64_t nodes = levels_.back();
  std::vector<int64_t> slots(nodes, -1);
  int64_t slot = 0;
  for (const int64_t child : children_) slots[child] = slot++;
  const Matrix dh = Allocate(nodes, units_);
  const Matrix dc = Allocate(nodes, units_);
  Fill(dh.Rows(slot, nodes - slot), 0);
  Fill(dc.Rows(slot, nodes - slot), 0);
  for (int64_t& root : slots) root = root < 0 ? slot++ : root;

  const PackedMatrix inner_weights(parameters_.weight_inner);
  for (int64_t level = std::ssize(levels_) - 2; level >= 0; --level) {
    const int64_t first = levels_[level];
    const int64_t count = levels_[level + 1] - first;
    ParallelFor(count, 10 * units_, [=, this, &slots](int64_t begin, int64_t end) {
      for (int64_t node = first + begin; node < first + end; ++node) {
        NodeAt(node).Backward(dy.Row(node), dh.Row(slots[node]), dc.Row(slots[node]),
                              level > 0 ? dc.Row(2 * (node - leaves_)) : nullptr);
      }
    });
    if (level == 0) break;
    const int64_t inner = first - leaves_;
    inner_weights.Multiply(inner_gates_.Rows(inner, count), {dh.Row(2 * inner), count, 2 * units_});
  }

  WeightGradient(inner_gates_, pairs_, sinks.weight_inner);
  WeightGradient(leaf_gates_, x_, sinks.weight_leaf);
  if (dx.data != nullptr) PackedMatrix(parameters_.weight_leaf).Multiply(leaf_gates_, dx);
  float* dbias = Allocate(1, 5 * units_).data;
  SumRows(inner_gates_, {dbias, false});
  SumRows(leaf_gates_, {dbias, true});
  SumRows({dbias + 4 * units_, 1, units_}, {dbias + 3 * units_, true});
  SumRows({dbias, 1, 4 * units_}, sinks.bias);
}

}  // namespace reprise::kernels
