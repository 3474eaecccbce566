#include "core/model/exported/operators.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/text.h"
#include "core/model/exported/archive.h"

namespace reprise::exported {
namespace {

// Each with all its overloads and its in-place form. docs/own-models.md sums them up.
constexpr std::string_view kAllowed = R"(
  linear bilinear matmul mm bmm mv dot outer addmm baddbmm einsum tensordot cross linalg_cross
  conv1d conv2d conv3d convolution conv_transpose1d conv_transpose2d conv_transpose3d
  embedding embedding_bag one_hot scaled_dot_product_attention
  lstm gru rnn_tanh rnn_relu lstm_cell gru_cell rnn_tanh_cell rnn_relu_cell
  batch_norm layer_norm group_norm instance_norm rms_norm
  dropout feature_dropout alpha_dropout feature_alpha_dropout
  max_pool1d max_pool2d max_pool3d avg_pool1d avg_pool2d avg_pool3d
  max_pool1d_with_indices max_pool2d_with_indices max_pool3d_with_indices
  adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d
  adaptive_max_pool1d adaptive_max_pool2d adaptive_max_pool3d
  upsample_nearest1d upsample_nearest2d upsample_nearest3d upsample_linear1d upsample_bilinear2d
  upsample_bicubic2d upsample_trilinear3d pixel_shuffle pixel_unshuffle channel_shuffle im2col col2im

  relu relu6 leaky_relu prelu rrelu elu selu celu gelu silu mish glu sigmoid log_sigmoid tanh
  hardtanh hardsigmoid hardswish hardshrink softshrink softplus threshold softmax log_softmax

  add sub rsub mul div true_divide floor_divide remainder fmod neg abs sign reciprocal pow square
  sqrt rsqrt exp exp2 expm1 log log2 log10 log1p logit logaddexp erf erfc erfinv lgamma xlogy
  sin cos tan asin acos atan atan2 sinh cosh asinh acosh atanh floor ceil round trunc frac
  clamp clamp_min clamp_max clip maximum minimum lerp addcmul addcdiv nan_to_num
  eq ne lt le gt ge isnan isinf isfinite isin where masked_fill
  logical_and logical_or logical_not logical_xor bitwise_and bitwise_or bitwise_not bitwise_xor
  __and__ __or__ __xor__ __iand__ __ior__ __ixor__

  sum mean prod var std var_mean std_mean amax amin max min argmax argmin any all median logsumexp
  cumsum cumprod cummax cummin diff norm linalg_norm linalg_vector_norm cosine_similarity cdist
  pairwise_distance sort argsort topk bucketize searchsorted count_nonzero

  view view_as reshape reshape_as flatten unflatten squeeze unsqueeze permute transpose t numpy_T mT
  swapaxes movedim expand expand_as broadcast_to broadcast_tensors repeat repeat_interleave tile
  contiguous clone alias detach lift_fresh_copy copy to _to_copy type_as
  cat concat concatenate stack hstack vstack split split_with_sizes tensor_split chunk unbind
  slice select narrow unfold flip roll pad constant_pad_nd tril triu diag diagonal diag_embed meshgrid
  index index_select index_put index_add index_copy index_fill gather take_along_dim scatter
  scatter_add scatter_reduce masked_select masked_scatter nonzero

  zeros ones full empty eye arange linspace scalar_tensor zeros_like ones_like full_like empty_like
  new_zeros new_ones new_full new_empty fill zero
  rand randn randint randperm rand_like randn_like bernoulli normal uniform exponential multinomial
  sym_size sym_numel item _assert_scalar
)";

bool IsAllowed(std::string_view name) {
  static const absl::flat_hash_set<std::string_view> kNames =
      absl::StrSplit(kAllowed, absl::ByAsciiWhitespace(), absl::SkipEmpty());
  return kNames.contains(name) || kNames.contains(absl::StripSuffix(name, "_"));
}

}  // namespace

c10::OperatorHandle FindOperator(const std::string& target) {
  std::string_view rest = target;
  const bool aten = absl::ConsumePrefix(&rest, "torch.ops.aten.");
  const auto [name, overload] = std::pair<std::string, std::string>(absl::StrSplit(rest, '.'));
  if (aten && IsAllowed(name)) {
    const auto handle = c10::Dispatcher::singleton().findSchema(
        {"aten::" + name, overload == "default" ? "" : overload});
    if (handle) return *handle;
  }
  throw Unfit(fmt::format(
      "it calls {}, which is not among the allowed operators: those of torch.nn and of tensor "
      "arithmetic. Write that step with them",
      Quoted(target)));
}

SizeFunction FindSizeFunction(const std::string& target) {
  static const std::map<std::string, SizeFunction> kFunctions{
      {"_operator.add", [](double a, double b) { return a + b; }},
      {"_operator.sub", [](double a, double b) { return a - b; }},
      {"_operator.mul", [](double a, double b) { return a * b; }},
      {"_operator.truediv", [](double a, double b) { return a / b; }},
      {"_operator.floordiv", [](double a, double b) { return std::floor(a / b); }},
      {"_operator.mod", [](double a, double b) { return a - b * std::floor(a / b); }},
      {"_operator.pow", [](double a, double b) { return std::pow(a, b); }},
      {"_operator.neg", [](double a, double) { return -a; }},
      {"_operator.eq", [](double a, double b) -> double { return a == b; }},
      {"_operator.ne", [](double a, double b) -> double { return a != b; }},
      {"_operator.lt", [](double a, double b) -> double { return a < b; }},
      {"_operator.le", [](double a, double b) -> double { return a <= b; }},
      {"_operator.gt", [](double a, double b) -> double { return a > b; }},
      {"_operator.ge", [](double a, double b) -> double { return a >= b; }},
      {"_operator.and_", [](double a, double b) -> double { return a != 0 && b != 0; }},
      {"_operator.or_", [](double a, double b) -> double { return a != 0 || b != 0; }},
      {"torch.sym_not", [](double a, double) -> double { return a == 0; }},
      {"torch.sym_max", [](double a, double b) { return std::max(a, b); }},
      {"torch.sym_min", [](double a, double b) { return std::min(a, b); }},
      {"torch.sym_float", [](double a, double) { return a; }},
      {"torch.sym_int", [](double a, double) { return std::trunc(a); }},
      {"torch.sym_sqrt", [](double a, double) { return std::sqrt(a); }},
      {"math.trunc", [](double a, double) { return std::trunc(a); }},
      {"math.floor", [](double a, double) { return std::floor(a); }},
      {"math.ceil", [](double a, double) { return std::ceil(a); }},
  };
  const auto found = kFunctions.find(target);
  return found != kFunctions.end() ? found->second : nullptr;
}

bool IsAnnotation(const std::string& target) {
  return target.starts_with("torch.ops.aten._assert_tensor_metadata.") ||
         target.starts_with("torch.ops.aten.sym_constrain_range");
}

}  // namespace reprise::exported
