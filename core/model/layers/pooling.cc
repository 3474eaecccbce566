#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>

#include "core/data/batch/tensors.h"
#include "core/model/layers/layers.h"
#include "core/model/layers/operations.h"

namespace reprise {
namespace {

at::Tensor LastSteps(const Flow& flow, bool bidirectional) {
  const at::Tensor& x = flow.values;
  std::vector<int64_t> places = LengthsOf(flow);
  for (int64_t row = 0; row < x.size(0); ++row) places[row] += row * x.size(1) - 1;
  at::Tensor last = x.flatten(0, 1).index_select(0, IndexTensor(places).to(x.device()));
  if (!bidirectional) return last;
  const int64_t half = x.size(2) / 2;
  return at::cat({last.narrow(1, 0, half), x.select(1, 0).narrow(1, half, half)}, 1);
}

}  // namespace

std::unique_ptr<Layer> MakePool(const v1::Layer& spec, Builder& builder) {
  builder.Expect({Layout::kSequence, Layout::kImage}, "a sequence or an image");
  Shape& shape = builder.shape;
  const int64_t size = (spec.has_max_pool() ? spec.max_pool() : spec.avg_pool()).size();
  const bool image = shape.layout == Layout::kImage;
  if (!shape.ragged() && (shape.length < size || (image && shape.height < size))) {
    throw builder.Misfit(fmt::format("at least {} positions each way", size));
  }
  shape.length /= size;
  shape.height /= size;
  return StatelessLayer([=](const Flow& input, const Pass&) {
    const Flow flow = image ? input : AtLeast(input, size);
    const at::Tensor x = (image ? flow.values : flow.values.unsqueeze(1)).movedim(-1, 1);
    const std::array window{image ? size : 1, size};
    const at::Tensor y =
        (spec.has_max_pool() ? at::max_pool2d(x, window) : at::avg_pool2d(x, window))
            .movedim(1, -1);
    Flow result = flow.With(image ? y : y.squeeze(1));
    for (int64_t& length : result.lengths) length /= size;
    return result;
  });
}

std::unique_ptr<Layer> MakeGlobalPool(const v1::Layer& spec, Builder& builder) {
  const v1::GlobalPool::Mode mode = spec.global_pool().mode();
  if (mode == v1::GlobalPool::MODE_LAST) builder.Expect({Layout::kSequence}, "a sequence");
  builder.Expect({Layout::kSequence, Layout::kImage}, "a sequence or an image");
  const bool bidirectional = builder.shape.bidirectional;
  builder.shape = {Layout::kVector, builder.shape.width};
  return StatelessLayer([=](const Flow& flow, const Pass&) -> Flow {
    if (mode == v1::GlobalPool::MODE_LAST) return {LastSteps(flow, bidirectional)};
    if (mode == v1::GlobalPool::MODE_MAX) {
      return {std::get<0>(WithPadding(flow, -INFINITY).flatten(1, -2).max(1))};
    }
    if (flow.lengths.empty()) return {flow.values.flatten(1, -2).mean(1)};
    return {WithPadding(flow, 0).sum(1) /
            IndexTensor(flow.lengths).to(flow.values.device()).unsqueeze(1)};
  });
}

}  // namespace reprise
