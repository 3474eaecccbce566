#pragma once

#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>

#include <functional>
#include <string>
#include <vector>

#include "core/kernels/matrix.h"

namespace reprise {

// One step's gradient of a parameter.
struct Gradient {
  at::Tensor values;
  // For a sparse parameter, the distinct rows that `values` has. Otherwise undefined.
  at::Tensor rows;
};

// Sets a fresh CPU tensor's first values.
using Initializer = std::function<void(at::Tensor&, const at::Generator&)>;

// A named tensor of a model: a weight, or a buffer that is saved but never trained.
class Parameter {
 public:
  std::string name;
  // What a pattern may call it: its own name, its layer's, and those of all around that.
  std::vector<std::string> aliases;
  at::Tensor value;
  Initializer initializer;  // Null once values have been loaded.
  bool trainable = true;
  bool sparse = false;

  // False for a buffer, and while frozen.
  bool learns() const { return value.requires_grad(); }

  // Where a kernel puts its gradient. Autograd's own operators add to the same place.
  kernels::GradientSink Sink();
  // Adds to a sparse parameter's gradient.
  void AddRows(Gradient rows) { row_gradients_.push_back(std::move(rows)); }
  // What has gathered since the last call. Undefined values if nothing has.
  Gradient TakeGradient();

 private:
  at::Tensor kept_gradient_;  // Reused, so that it stays in the cache.
  std::vector<Gradient> row_gradients_;
};

// For a parameter that a layer may lack.
inline at::Tensor ValueOf(const Parameter* parameter) {
  return parameter != nullptr ? parameter->value : at::Tensor();
}
inline kernels::GradientSink SinkOf(Parameter* parameter) {
  return parameter != nullptr ? parameter->Sink() : kernels::GradientSink();
}

// An uninitialised tensor for weights or optimizer state. A large one asks for huge pages, since
// updates of scattered rows would otherwise spend their time on page look-ups.
at::Tensor NewLastingTensor(at::IntArrayRef sizes, at::TensorOptions options);

// Sums the rows of `values` that have equal ids, and leaves out those with a negative one.
Gradient SumByRow(const at::Tensor& ids, const at::Tensor& values);

}  // namespace reprise
