#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/kernels/cpu.h"
#include "core/kernels/matrix.h"
#include "core/kernels/packing.h"

namespace reprise::kernels {

struct CellRow;
enum class CellKind : uint8_t { kRnn, kLstm, kGru };

template <class T>
struct RecurrentParameters {
  T weight_ih;
  T weight_hh;
  T bias_ih;
  T bias_hh;
};

// One direction of one recurrent layer over a whole batch: a forward pass, then at most one
// backward pass. Only the product with the previous output is made step by step.
class Recurrence {
 public:
  Recurrence(CellKind cell, RecurrentParameters<Matrix> parameters,
             std::span<const int64_t> lengths, int64_t steps, bool reverse);

  // `x` and `y` have a row for each step of the padded batch; padding is left unwritten. With
  // `ids`, a step's input is instead the row of `x` with its id: a small vocabulary then passes
  // through the input weights once, not at each step.
  // `state`, unless empty, holds each row's first h (then c) and receives its last.
  void Forward(Matrix x, const int64_t* ids, Matrix state, Matrix y);

  // Adds the gradient of `x` to `dx`, unless that is empty.
  void Backward(Matrix dy, Matrix dx, const RecurrentParameters<GradientSink>& sinks);

 private:
  template <class Cell>
  void ForwardSteps(Matrix folded, Matrix state, Matrix y);
  template <class Cell>
  void BackwardSteps(Matrix dy);
  // Row `i` of a lane's step, whose places start at `first`.
  CellRow RowAt(const Packing::Lane& lane, int64_t step, int64_t first, int64_t i) const;
  Matrix Allocate(int64_t rows, int64_t cols);

  CellKind cell_;
  RecurrentParameters<Matrix> parameters_;
  int64_t units_;
  Packing packing_;
  std::vector<int64_t> ids_;
  std::vector<Buffer<float>> buffers_;
  Matrix inputs_;
  // A row for each place in the packing. See CellRow.
  Matrix gates_;
  Matrix recurrent_;
  Matrix h_before_;
  Matrix c_;
  // A row for each row of the batch.
  Matrix first_c_;
};

}  // namespace reprise::kernels
