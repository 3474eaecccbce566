#pragma once

// Matrix products and changes of layout, through oneDNN.

#include <memory>

#include "core/kernels/matrix.h"

namespace reprise::kernels {

struct ProductOptions {
  bool add = false;             // To what the result already holds.
  const float* bias = nullptr;  // Added to each row.
  float scale = 1;              // Of the product and the bias.
};

// out = a b.
void Multiply(Matrix a, Matrix b, Matrix out, const ProductOptions& options = {});

// The gradient of a weight w, where y = x wᵀ.
void WeightGradient(Matrix dy, Matrix x, GradientSink sink);

// Transposes each of `count` matrices that lie one after another.
void TransposeEach(const float* in, int64_t count, int64_t rows, int64_t cols, float* out);

// A right-hand factor laid out once for many products with few rows each.
class PackedMatrix {
 public:
  // `b` must outlive this.
  explicit PackedMatrix(Matrix b);

  // out = a b. Safe to call from several threads.
  void Multiply(Matrix a, Matrix out, const ProductOptions& options = {}) const;

 private:
  Matrix shape_;  // With no data if that is in oneDNN's own layout.
  std::shared_ptr<void> data_;
};

}  // namespace reprise::kernels
