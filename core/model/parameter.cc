#include "core/model/parameter.h"

#include <ATen/Functions.h>

#include "core/base/memory.h"
#include "core/data/batch/tensors.h"

namespace reprise {

kernels::GradientSink Parameter::Sink() {
  if (!learns()) return {};
  at::Tensor& gradient = value.mutable_grad();
  const bool add = gradient.defined();
  if (!add && !kept_gradient_.defined()) kept_gradient_ = NewTensor(value.sizes());
  if (!add) gradient = kept_gradient_;
  return {Floats(gradient), add};
}

Gradient Parameter::TakeGradient() {
  if (row_gradients_.empty()) return {std::exchange(value.mutable_grad(), {})};
  Gradient sum = std::move(row_gradients_.front());
  if (row_gradients_.size() > 1) {
    std::vector<at::Tensor> rows{sum.rows};
    std::vector<at::Tensor> values{sum.values};
    for (const Gradient& part : std::span(row_gradients_).subspan(1)) {
      rows.push_back(part.rows);
      values.push_back(part.values);
    }
    sum = SumByRow(at::cat(rows), at::cat(values));
  }
  row_gradients_.clear();
  return sum;
}

at::Tensor NewLastingTensor(at::IntArrayRef sizes, at::TensorOptions options) {
  at::Tensor tensor = at::empty(sizes, options);
  if (tensor.is_cpu()) PreferHugePages(tensor.data_ptr(), tensor.nbytes());
  return tensor;
}

Gradient SumByRow(const at::Tensor& ids, const at::Tensor& values) {
  const at::Tensor kept = ids.ge(0).nonzero().flatten();
  const auto [rows, places] =
      at::_unique(ids.index_select(0, kept), /*sorted=*/true, /*return_inverse=*/true);
  return {values.new_zeros({rows.size(0), values.size(1)})
              .index_add_(0, places, values.index_select(0, kept)),
          rows};
}

}  // namespace reprise
