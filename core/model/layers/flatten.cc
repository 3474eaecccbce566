#include "core/base/text.h"
#include "core/data/batch/tensors.h"
#include "core/kernels/product.h"
#include "core/model/layers/layers.h"
#include "core/model/record.h"

namespace reprise {
namespace {

// In PyTorch's order, channel by channel, so that exported weights fit its models.
at::Tensor FlattenImages(const at::Tensor& images, const Pass& pass) {
  const int64_t rows = images.size(0);
  const int64_t channels = images.size(-1);
  if (channels == 1) return images.flatten(1);
  if (!pass.kernels) return images.movedim(-1, 1).flatten(1);
  const at::Tensor x = images.contiguous();
  const int64_t pixels = x.size(1) * x.size(2);
  const at::Tensor y = NewTensor({rows, channels * pixels});
  kernels::TransposeEach(Floats(x), rows, pixels, channels, Floats(y));
  return Record(y, x, {}, [=, sizes = at::DimVector(x.sizes())](const at::Tensor& dy, bool) {
    at::Tensor dx = NewTensor(sizes);
    kernels::TransposeEach(Floats(dy), rows, channels, pixels, Floats(dx));
    return dx;
  });
}

}  // namespace

std::unique_ptr<Layer> MakeFlatten(const v1::Layer& spec, Builder& builder) {
  const Shape input = builder.shape;
  if (input.tokens || input.ragged()) {
    throw builder.Misfit("an image or a sequence of fixed length (try `global_pool`)");
  }
  builder.shape = {Layout::kVector, input.width * std::max<int64_t>(1, input.length) *
                                        std::max<int64_t>(1, input.height)};
  return StatelessLayer([=](const Flow& flow, const Pass& pass) -> Flow {
    if (input.layout == Layout::kImage) return {FlattenImages(flow.values, pass)};
    if (input.layout == Layout::kSequence &&
        (!flow.lengths.empty() || flow.values.size(1) != input.length)) {
      throw Invalid("the layer {} was built for {}, but gets other lengths", Quoted(spec.name()),
                    input.ToString());
    }
    return {flow.values.flatten(1)};
  });
}

}  // namespace reprise
