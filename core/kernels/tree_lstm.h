#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/kernels/cpu.h"
#include "core/kernels/matrix.h"

namespace reprise::kernels {

struct TreeNode;

// The gates are in the order input, output, update, left forget, right forget. A leaf has the
// first three, and the last two share a bias.
template <class T>
struct TreeParameters {
  T weight_leaf;
  T weight_inner;
  T bias;
};

// The binary Tree-LSTM over a whole batch, level by level: a forward pass, then at most one
// backward pass. `levels` and `children` are a Forest's, and must outlive this.
class TreeLstm {
 public:
  TreeLstm(TreeParameters<Matrix> parameters, std::span<const int64_t> levels,
           std::span<const int64_t> children);

  // `x` has a row for each leaf, and must last until the backward pass. `h` has one for each node.
  void Forward(Matrix x, Matrix h);
  // Writes the gradient of `x` to `dx`, unless that is empty.
  void Backward(Matrix dy, Matrix dx, const TreeParameters<GradientSink>& sinks);

 private:
  Matrix Allocate(int64_t rows, int64_t cols);
  TreeNode NodeAt(int64_t node) const;

  TreeParameters<Matrix> parameters_;
  std::span<const int64_t> levels_;
  std::span<const int64_t> children_;
  int64_t units_;
  int64_t leaves_;
  std::vector<Buffer<float>> buffers_;
  Matrix x_;
  Matrix leaf_gates_;
  Matrix inner_gates_;
  Matrix pairs_;  // For each inner node, its children's h.
  Matrix c_;
};

}  // namespace reprise::kernels
