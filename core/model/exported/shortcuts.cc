#include "core/model/exported/shortcuts.h"

#include <algorithm>

#include "core/model/layers/operations.h"

namespace reprise::exported {
namespace {

using torch::jit::Stack;

// Whether (input, weight, bias) are floats on the CPU, with a bias that suits the weight.
bool SuitsKernels(const Stack& arguments, const Parameter* bias, const Pass& pass) {
  const at::Tensor& x = arguments[0].toTensor();
  const at::Tensor& weight = arguments[1].toTensor();
  if (!pass.kernels || x.scalar_type() != at::kFloat || weight.scalar_type() != at::kFloat ||
      x.dim() == 0 || x.numel() == 0 || weight.dim() < 2 || weight.numel() == 0) {
    return false;
  }
  if (bias == nullptr) return arguments[2].isNone();
  return bias->value.scalar_type() == at::kFloat && bias->value.sizes().equals({weight.size(0)});
}

Shortcut LinearShortcut(const CallSite& call) {
  const auto linear = std::make_shared<Linear>(call.parameters[1], call.parameters[2], call.ragged);
  return [linear](Stack& arguments, Pass& pass) {
    const at::Tensor& x = arguments[0].toTensor();
    const at::Tensor& weight = linear->weight->value;
    const bool fits = SuitsKernels(arguments, linear->bias, pass) && weight.dim() == 2 &&
                      x.size(-1) == weight.size(1);
    return fits ? (*linear)(x, pass) : at::Tensor();
  };
}

// Of (input, weight, bias, stride, padding, dilation, groups). Nothing unless a `conv` layer could
// be the same.
std::optional<kernels::ConvShape> ConvShapeOf(const Stack& arguments, int64_t axes, bool ragged) {
  const at::Tensor& x = arguments[0].toTensor();
  const at::Tensor& weight = arguments[1].toTensor();
  if (x.dim() != axes + 2 || weight.dim() != x.dim() || x.size(1) != weight.size(1) ||
      weight.size(2) != weight.size(-1) || arguments[6].toInt() != 1) {
    return std::nullopt;
  }
  // The one value that a list has for every axis, or else -1.
  const auto alike = [&](int argument) {
    const at::DimVector values = arguments[argument].toDimVector();
    const bool same =
        !values.empty() && std::ranges::count(values, values[0]) == std::ssize(values);
    return same ? values[0] : -1;
  };
  kernels::ConvAxis axis{x.size(-1), weight.size(-1), alike(3)};
  if (!arguments[4].isString()) {
    axis.padding = 2 * std::clamp<int64_t>(alike(4), -1, axis.kernel);
  } else if (arguments[4].toStringView() == "same") {
    axis.padding = axis.kernel - 1;
  }
  kernels::ConvShape shape{x.size(0), x.size(1), weight.size(0), {}, axis, false, ragged};
  if (axes == 2) (shape.height = axis).size = x.size(2);
  const bool fits = alike(5) == 1 && axis.stride >= 1 && axis.stride <= axis.size &&
                    (axis.padding == 0 || axis.padding == axis.kernel - 1) &&
                    std::min(x.size(2), x.size(-1)) + axis.padding >= axis.kernel;
  return fits && !(ragged && axes == 2) ? std::optional(shape) : std::nullopt;
}

// The result has its channels last in memory, so the next convolution finds them there.
Shortcut ConvShortcut(const CallSite& call, int64_t axes) {
  return [axes, weight = call.parameters[1], bias = call.parameters[2], ragged = call.ragged](
             Stack& arguments, Pass& pass) {
    if (!SuitsKernels(arguments, bias, pass)) return at::Tensor();
    const std::optional<kernels::ConvShape> shape = ConvShapeOf(arguments, axes, ragged);
    if (!shape) return at::Tensor();
    const at::Tensor x = arguments[0].toTensor().movedim(1, -1).contiguous();
    return Convolve(x, *shape, *weight, bias).movedim(-1, 1);
  };
}

at::Tensor DropoutShortcut(Stack& arguments, Pass& pass) {
  const at::Tensor& x = arguments[0].toTensor();
  const double rate = arguments[1].toDouble();
  const bool fits = arguments[2].toBool() && x.scalar_type() == at::kFloat && rate > 0 && rate < 1;
  return fits ? Dropout(x, rate, pass) : at::Tensor();
}

// A frozen layer keeps its statistics, and so does one that gets a single value a channel, as an
// epoch's last batch may give it.
Shortcut BatchNormGuard(const CallSite& call) {
  return [weight = call.parameters[1]](Stack& arguments, Pass&) {
    const at::Tensor& x = arguments[0].toTensor();
    const bool frozen = weight != nullptr && weight->trainable && !weight->learns();
    if (!arguments[3].isNone() && (frozen || x.numel() == x.size(1))) arguments[5] = false;
    return at::Tensor();
  };
}

}  // namespace

Shortcut FindShortcut(const CallSite& call) {
  if (call.name == "aten::dropout") return DropoutShortcut;
  if (call.name == "aten::batch_norm") return BatchNormGuard(call);
  if (call.parameters.size() < 3 || call.parameters[1] == nullptr || call.input_changes) return {};
  if (call.name == "aten::linear") return LinearShortcut(call);
  if (call.name == "aten::conv1d") return ConvShortcut(call, 1);
  if (call.name == "aten::conv2d") return ConvShortcut(call, 2);
  return {};
}

}  // namespace reprise::exported
