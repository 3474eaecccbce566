#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>

#include "core/model/initializers.h"
#include "core/model/layers/layers.h"
#include "core/model/layers/operations.h"

namespace reprise {
namespace {

// Its parameters have the names of PyTorch's TransformerEncoderLayer.
class Transformer : public Layer {
 public:
  Transformer(const v1::Layer& layer, Builder& builder, int64_t width)
      : spec_(layer.transformer()),
        in_(builder, width, 3 * width, true, "self_attn.in_proj_"),
        out_(builder, width, width, true, "self_attn.out_proj."),
        widen_(builder, width, spec_.hidden(), true, "linear1."),
        narrow_(builder, spec_.hidden(), width, true, "linear2."),
        norm1_(builder, kEps, "norm1."),
        norm2_(builder, kEps, "norm2.") {
    if (!layer.has_init()) in_.weight->initializer = Xavier();
    in_.bias->initializer = out_.bias->initializer = Constant(0);
    widen_.activation = kernels::Activation::kRelu;
  }

  Flow Forward(const Flow& flow, Pass& pass) override {
    const auto half = [&](const at::Tensor& x, const LayerNormalization& norm, auto inner) {
      const at::Tensor sum =
          x + Dropout(inner(spec_.norm_first() ? norm(x) : x), spec_.dropout(), pass);
      return spec_.norm_first() ? sum : norm(sum);
    };
    const at::Tensor attended =
        half(flow.values, norm1_, [&](const at::Tensor& x) { return Attend(flow.With(x), pass); });
    return flow.With(half(attended, norm2_, [&](const at::Tensor& x) {
      return narrow_(Dropout(widen_(x, pass), spec_.dropout(), pass), pass);
    }));
  }

 private:
  static constexpr double kEps = 1e-5;

  at::Tensor Attend(const Flow& flow, Pass& pass) const {
    const at::Tensor& x = flow.values;
    const std::vector<at::Tensor> qkv =
        in_(x, pass).view({x.size(0), x.size(1), 3, spec_.heads(), -1}).transpose(1, 3).unbind(2);
    // Padding comes last, so a causal step never sees it.
    std::optional<at::Tensor> visible;
    if (!spec_.causal() && !flow.lengths.empty())
      visible = WithinLengths(flow).unsqueeze(1).unsqueeze(1);
    const double dropout = pass.training ? spec_.dropout() : 0;
    if (dropout > 0) SeedAten(x.device(), pass);
    const at::Tensor heads =
        at::scaled_dot_product_attention(qkv[0], qkv[1], qkv[2], visible, dropout, spec_.causal());
    return out_(heads.transpose(1, 2).flatten(2), pass);
  }

  v1::Transformer spec_;
  Linear in_;
  Linear out_;
  Linear widen_;
  Linear narrow_;
  LayerNormalization norm1_;
  LayerNormalization norm2_;
};

}  // namespace

std::unique_ptr<Layer> MakeTransformer(const v1::Layer& spec, Builder& builder) {
  builder.Expect({Layout::kSequence}, "a sequence");
  const int64_t heads = spec.transformer().heads();
  if (builder.shape.width % heads != 0) {
    throw builder.Misfit(fmt::format("a width that its {} heads divide", heads));
  }
  builder.shape.bidirectional = false;
  return std::make_unique<Transformer>(spec, builder, builder.shape.width);
}

std::unique_ptr<Layer> MakePositions(const v1::Layer& /*spec*/, Builder& builder) {
  builder.Expect({Layout::kSequence}, "a sequence");
  return StatelessLayer([](const Flow& flow, const Pass&) {
    const at::Tensor& x = flow.values;
    // Feature 2i is sin(step / 10000^(2i / width)), and feature 2i + 1 its cosine.
    const at::Tensor rates = at::pow(10000, -at::arange(0, x.size(2), 2, x.options()) / x.size(2));
    const at::Tensor angles = at::arange(x.size(1), x.options()).outer(rates);
    return flow.With(x +
                     at::stack({angles.sin(), angles.cos()}, 2).flatten(1).narrow(1, 0, x.size(2)));
  });
}

}  // namespace reprise
