#pragma once

#include <cstdint>
#include <memory>

#include "core/kernels/matrix.h"

namespace reprise::kernels {

// One direction across an image.
struct ConvAxis {
  int64_t size = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t padding = 0;  // In all. The smaller half goes before.
  int64_t pool = 1;

  int64_t convolved() const { return (size + padding - kernel) / stride + 1; }
  int64_t pooled() const { return convolved() / pool; }
};

// A convolution, then optionally max pooling and ReLU. Images have their channels last, and a
// sequence is an image of height 1.
struct ConvShape {
  int64_t batch;
  int64_t channels;
  int64_t filters;
  ConvAxis height;
  ConvAxis width;
  bool relu = false;
  bool ragged = false;  // Whether the width differs from batch to batch.
};

// The most values in a pooling window.
inline constexpr int64_t kMaxPoolWindow = 255;

// A forward pass, then at most one backward pass. A few images at a time go through every stage,
// so that nothing of the size before pooling leaves the cache.
class Convolution {
 public:
  // The weights are in PyTorch's layout. They and `x` must last until the backward pass.
  static std::unique_ptr<Convolution> Create(const ConvShape& shape, const float* weights);
  virtual ~Convolution() = default;

  virtual void Forward(const float* x, const float* bias, float* y) = 0;
  // Writes the gradient of `x` to `dx`, unless that is null.
  virtual void Backward(const float* dy, float* dx, GradientSink weights, GradientSink bias) = 0;
};

}  // namespace reprise::kernels
