#include <ATen/Functions.h>

#include "core/data/batch/tensors.h"
#include "core/model/layers/layers.h"
#include "core/model/layers/operations.h"
#include "core/model/record.h"

namespace reprise {
namespace {

at::Tensor Activated(kernels::Activation activation, const at::Tensor& input) {
  const at::Tensor x = input.contiguous();
  const at::Tensor y = NewTensor(x.sizes());
  kernels::Activate(activation, Floats(x), Floats(y), x.numel());
  return Record(y, x, {}, [=](const at::Tensor& dy, bool) {
    at::Tensor dx = NewTensor(y.sizes());
    kernels::ActivateBackward(activation, Floats(y), Floats(dy), Floats(dx), y.numel());
    return dx;
  });
}

at::Tensor Mished(const at::Tensor& input) {
  const at::Tensor x = input.contiguous();
  const at::Tensor y = NewTensor(x.sizes());
  kernels::Mish(Floats(x), Floats(y), x.numel());
  return Record(y, x, {}, [=](const at::Tensor& dy, bool) {
    at::Tensor dx = NewTensor(x.sizes());
    kernels::MishBackward(Floats(x), Floats(dy), Floats(dx), x.numel());
    return dx;
  });
}

}  // namespace

kernels::Activation FusableActivation(const v1::Layer& layer) {
  if (layer.has_relu()) return kernels::Activation::kRelu;
  if (layer.has_tanh()) return kernels::Activation::kTanh;
  return layer.has_sigmoid() ? kernels::Activation::kSigmoid : kernels::Activation::kNone;
}

at::Tensor PlainActivation(kernels::Activation activation, const at::Tensor& input) {
  if (activation == kernels::Activation::kRelu) return input.relu();
  if (activation == kernels::Activation::kTanh) return input.tanh();
  return activation == kernels::Activation::kSigmoid ? input.sigmoid() : input;
}

std::unique_ptr<Layer> MakeActivation(const v1::Layer& spec, Builder& builder) {
  builder.ExpectNumbers();
  return StatelessLayer([spec](const Flow& flow, const Pass& pass) {
    const at::Tensor& x = flow.values;
    if (spec.has_gelu()) return flow.With(at::gelu(x));
    if (spec.has_silu()) return flow.With(at::silu(x));
    if (spec.has_mish()) return flow.With(pass.kernels ? Mished(x) : at::mish(x));
    const kernels::Activation activation = FusableActivation(spec);
    return flow.With(pass.kernels ? Activated(activation, x) : PlainActivation(activation, x));
  });
}

}  // namespace reprise
