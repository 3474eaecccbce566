#pragma once

// Between LibTorch's tensors and the kernels' plain floats.

#include <ATen/EmptyTensor.h>
#include <ATen/core/Tensor.h>

#include <algorithm>
#include <span>

#include "core/kernels/matrix.h"

namespace reprise {

// An uninitialised CPU tensor, made without a trip through the dispatcher.
inline at::Tensor NewTensor(at::IntArrayRef sizes, at::ScalarType type = at::kFloat) {
  return at::detail::empty_cpu(sizes, type);
}

// The same, shaped like another but for the last dimension.
inline at::Tensor NewTensorLike(const at::Tensor& other, int64_t width) {
  at::DimVector sizes(other.sizes());
  sizes.back() = width;
  return NewTensor(sizes);
}

inline at::Tensor IndexTensor(std::span<const int64_t> values) {
  at::Tensor tensor = NewTensor({std::ssize(values)}, at::kLong);
  std::ranges::copy(values, tensor.data_ptr<int64_t>());
  return tensor;
}

// The values of a contiguous CPU tensor. Null for an undefined one.
inline float* Floats(const at::Tensor& tensor) {
  return tensor.defined() ? static_cast<float*>(tensor.mutable_data_ptr()) : nullptr;
}
inline std::span<int64_t> Integers(const at::Tensor& tensor) {
  return {tensor.data_ptr<int64_t>(), static_cast<size_t>(tensor.numel())};
}

// The same, as rows of its last dimension.
inline kernels::Matrix AsMatrix(const at::Tensor& tensor) {
  if (!tensor.defined()) return {};
  return {Floats(tensor), tensor.numel() / tensor.size(-1), tensor.size(-1)};
}

}  // namespace reprise
