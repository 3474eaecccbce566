#include <ATen/Functions.h>

#include "core/model/initializers.h"
#include "core/model/layers/layers.h"
#include "core/model/layers/operations.h"

namespace reprise {
namespace {

class BatchNorm : public Layer {
 public:
  BatchNorm(const v1::BatchNorm& spec, Builder& builder)
      : spec_(spec),
        weight_(builder.AddWeight("weight", {builder.shape.width}, Constant(1))),
        bias_(builder.AddBias("bias", builder.shape.width, Constant(0))),
        mean_(builder.AddBuffer("running_mean", {builder.shape.width}, Constant(0))),
        variance_(builder.AddBuffer("running_var", {builder.shape.width}, Constant(1))) {}

  Flow Forward(const Flow& flow, Pass& pass) override {
    const at::Tensor rows = flow.values.flatten(0, -2);
    if (flow.lengths.empty()) return flow.With(Normalize(rows, pass).view_as(flow.values));
    // Padding must not enter the statistics.
    const at::Tensor real = WithinLengths(flow).flatten().nonzero().flatten();
    return flow.With(at::zeros_like(rows)
                         .index_copy(0, real, Normalize(rows.index_select(0, real), pass))
                         .view_as(flow.values));
  }

 private:
  at::Tensor Normalize(const at::Tensor& rows, const Pass& pass) const {
    // One row, as an epoch's last batch may be, has no variance to go by.
    const bool measures = pass.training && weight_.learns() && rows.size(0) > 1;
    return at::batch_norm(rows, weight_.value, bias_.value, mean_.value, variance_.value, measures,
                          spec_.momentum(), spec_.eps(), /*cudnn_enabled=*/false);
  }

  v1::BatchNorm spec_;
  Parameter& weight_;
  Parameter& bias_;
  Parameter& mean_;
  Parameter& variance_;
};

}  // namespace

LayerNormalization::LayerNormalization(Builder& builder, double eps, std::string_view prefix)
    : weight(
          &builder.AddWeight(fmt::format("{}weight", prefix), {builder.shape.width}, Constant(1))),
      bias(&builder.AddBias(fmt::format("{}bias", prefix), builder.shape.width, Constant(0))),
      eps(eps) {}

at::Tensor LayerNormalization::operator()(const at::Tensor& input) const {
  return at::layer_norm(input, {input.size(-1)}, weight->value, bias->value, eps);
}

std::unique_ptr<Layer> MakeBatchNorm(const v1::Layer& spec, Builder& builder) {
  builder.ExpectNumbers();
  return std::make_unique<BatchNorm>(spec.batch_norm(), builder);
}

std::unique_ptr<Layer> MakeLayerNorm(const v1::Layer& spec, Builder& builder) {
  builder.ExpectNumbers();
  return StatelessLayer(
      [norm = LayerNormalization(builder, spec.layer_norm().eps())](const Flow& flow, const Pass&) {
        return flow.With(norm(flow.values));
      });
}

}  // namespace reprise
