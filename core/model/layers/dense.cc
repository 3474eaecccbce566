#include <ATen/Functions.h>

#include "core/data/batch/tensors.h"
#include "core/kernels/product.h"
#include "core/model/initializers.h"
#include "core/model/layers/layers.h"
#include "core/model/layers/operations.h"
#include "core/model/record.h"

namespace reprise {

Linear::Linear(Builder& builder, int64_t inputs, int64_t outputs, bool has_bias,
               std::string_view prefix)
    : weight(&builder.AddWeight(fmt::format("{}weight", prefix), {outputs, inputs},
                                UniformForFan(inputs))),
      bias(has_bias
               ? &builder.AddBias(fmt::format("{}bias", prefix), outputs, UniformForFan(inputs))
               : nullptr),
      ragged(builder.shape.ragged()) {}

at::Tensor Linear::operator()(const at::Tensor& input, const Pass& pass) const {
  if (!pass.kernels)
    return PlainActivation(activation, at::linear(input, weight->value, ValueOf(bias)));
  const at::Tensor x = input.contiguous();
  const at::Tensor y = NewTensorLike(x, weight->value.size(0));
  kernels::Multiply(AsMatrix(x).Ragged(ragged), AsMatrix(weight->value).T(), AsMatrix(y),
                    {.bias = Floats(ValueOf(bias))});
  kernels::Activate(activation, Floats(y), Floats(y), y.numel());

  const bool activates = activation != kernels::Activation::kNone;
  return Record(y, x, {weight, bias},
                [this, x, y = activates ? y : at::Tensor()](const at::Tensor& dy, bool wanted) {
                  // Nothing needs the result's values once its consumers have had their turn.
                  if (y.defined())
                    kernels::ActivateBackward(activation, Floats(y), Floats(dy), Floats(y),
                                              y.numel());
                  const kernels::Matrix gradient = AsMatrix(y.defined() ? y : dy).Ragged(ragged);
                  kernels::SumRows(gradient, SinkOf(bias));
                  kernels::WeightGradient(gradient, AsMatrix(x), weight->Sink());
                  if (!wanted) return at::Tensor();
                  at::Tensor dx = NewTensor(x.sizes());
                  kernels::Multiply(gradient, AsMatrix(weight->value), AsMatrix(dx));
                  return dx;
                });
}

namespace {

class Dense : public Layer {
 public:
  Dense(const v1::Dense& spec, Builder& builder)
      : linear_(builder, builder.shape.width, spec.units(), spec.bias()) {}

  Flow Forward(const Flow& flow, Pass& pass) override {
    return flow.With(linear_(flow.values, pass));
  }

  bool Absorb(const v1::Layer& next) override {
    if (linear_.activation != kernels::Activation::kNone) return false;
    linear_.activation = FusableActivation(next);
    return linear_.activation != kernels::Activation::kNone;
  }

 private:
  Linear linear_;
};

}  // namespace

std::unique_ptr<Layer> MakeDense(const v1::Layer& spec, Builder& builder) {
  builder.ExpectNumbers();
  auto layer = std::make_unique<Dense>(spec.dense(), builder);
  builder.shape.width = spec.dense().units();
  builder.shape.bidirectional = false;
  return layer;
}

}  // namespace reprise
