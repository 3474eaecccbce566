#include <ATen/Functions.h>

#include "core/data/batch/tensors.h"
#include "core/kernels/convolution.h"
#include "core/model/initializers.h"
#include "core/model/layers/layers.h"
#include "core/model/layers/operations.h"
#include "core/model/record.h"

namespace reprise {
namespace {

class Conv : public Layer {
 public:
  Conv(const v1::Conv& spec, Builder& builder) : image_(builder.shape.layout == Layout::kImage) {
    Shape& shape = builder.shape;
    const bool same = spec.padding() == v1::Conv::PADDING_SAME;
    const kernels::ConvAxis axis{shape.length, spec.kernel(), spec.stride(),
                                 same ? spec.kernel() - 1 : 0};
    shape_ = {0, shape.width, spec.filters(), {}, axis, false, shape.ragged()};
    std::vector<int64_t> sizes{spec.filters(), shape.width, spec.kernel()};
    if (image_) {
      (shape_.height = axis).size = shape.height;
      sizes.push_back(spec.kernel());
    }
    if (!shape.ragged() && !(Fits(shape_.width) && Fits(shape_.height))) {
      throw builder.Misfit(fmt::format("at least {} positions each way", spec.kernel()));
    }
    const int64_t fan = shape.width * shape_.height.kernel * spec.kernel();
    weight_ = &builder.AddWeight("weight", sizes, UniformForFan(fan));
    if (spec.bias()) bias_ = &builder.AddBias("bias", spec.filters(), UniformForFan(fan));
    shape = {shape.layout, spec.filters(), shape.ragged() ? 0 : axis.convolved(),
             image_ ? shape_.height.convolved() : 0};
  }

  // ReLU and max pooling give the same in either order.
  bool Absorb(const v1::Layer& next) override {
    if (next.has_relu()) return shape_.relu = true;
    const int64_t size = next.max_pool().size();
    if (!next.has_max_pool() || shape_.ragged || shape_.width.pool > 1 ||
        (image_ ? size * size : size) > kernels::kMaxPoolWindow) {
      return false;
    }
    shape_.width.pool = size;
    if (image_) shape_.height.pool = size;
    return true;
  }

  Flow Forward(const Flow& input, Pass& pass) override {
    const kernels::ConvAxis& axis = shape_.width;
    const Flow flow =
        image_ ? input : AtLeast(input, axis.kernel - axis.padding + (axis.pool - 1) * axis.stride);
    const at::Tensor x = flow.values.contiguous();
    kernels::ConvShape shape = shape_;
    shape.batch = x.size(0);
    Flow result{.lengths = flow.lengths};
    const auto convolved = [&](int64_t length) {
      shape.width.size = length;
      return shape.width.pooled();
    };
    for (int64_t& length : result.lengths) length = convolved(length);
    convolved(x.size(-2));
    result.values = pass.kernels ? Convolve(x, shape, *weight_, bias_) : Plain(x, shape);
    return result;
  }

 private:
  static bool Fits(const kernels::ConvAxis& axis) {
    return axis.size + axis.padding >= axis.kernel;
  }

  at::Tensor Plain(const at::Tensor& x, const kernels::ConvShape& shape) const {
    const kernels::ConvAxis& h = shape.height;
    const kernels::ConvAxis& w = shape.width;
    const at::Tensor padded = at::constant_pad_nd(
        (image_ ? x : x.unsqueeze(1)).movedim(-1, 1),
        {w.padding / 2, (w.padding + 1) / 2, h.padding / 2, (h.padding + 1) / 2});
    at::Tensor y = at::conv2d(padded, image_ ? weight_->value : weight_->value.unsqueeze(2),
                              ValueOf(bias_), {h.stride, w.stride});
    if (w.pool > 1) y = at::max_pool2d(y, {h.pool, w.pool});
    y = (shape.relu ? y.relu() : y).movedim(1, -1);
    return image_ ? y : y.squeeze(1);
  }

  bool image_;
  kernels::ConvShape shape_{};
  Parameter* weight_;
  Parameter* bias_ = nullptr;
};

}  // namespace

at::Tensor Convolve(const at::Tensor& x, const kernels::ConvShape& shape, Parameter& weight,
                    Parameter* bias) {
  const int64_t width = shape.width.pooled();
  const at::Tensor y = x.dim() == 4
                           ? NewTensor({shape.batch, shape.height.pooled(), width, shape.filters})
                           : NewTensor({shape.batch, width, shape.filters});
  const std::shared_ptr kernel = kernels::Convolution::Create(shape, Floats(weight.value));
  kernel->Forward(Floats(x), Floats(ValueOf(bias)), Floats(y));
  return Record(y, x, {&weight, bias},
                [&weight, bias, x, kernel](const at::Tensor& dy, bool wanted) {
                  at::Tensor dx = wanted ? NewTensor(x.sizes()) : at::Tensor();
                  kernel->Backward(Floats(dy), Floats(dx), weight.Sink(), SinkOf(bias));
                  return dx;
                });
}

std::unique_ptr<Layer> MakeConv(const v1::Layer& spec, Builder& builder) {
  builder.Expect({Layout::kSequence, Layout::kImage}, "a sequence or an image");
  return std::make_unique<Conv>(spec.conv(), builder);
}

}  // namespace reprise
