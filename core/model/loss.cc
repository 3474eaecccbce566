#include "core/model/loss.h"

#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/batch/tensors.h"
#include "core/kernels/losses.h"

namespace reprise {
namespace {

at::Tensor PlainLoss(const v1::Head& head, const at::Tensor& output, const at::Tensor& target) {
  const bool squares = head.loss() == v1::Head::LOSS_SQUARES;
  if (head.task() == v1::Head::TASK_CLASSIFICATION) {
    const at::Tensor logits = output.flatten(0, -2);
    const at::Tensor classes = target.flatten().clamp_min(kMissing);
    if (!squares) return at::cross_entropy_loss(logits, classes, {}, at::Reduction::Sum, kMissing);
    const at::Tensor errors =
        logits.softmax(-1) - at::one_hot(classes.clamp_min(0), logits.size(1));
    return errors.square().sum(-1).where(classes.ge(0), 0).sum();
  }
  const at::Tensor wanted = target.nan_to_num();
  const bool binary = head.task() == v1::Head::TASK_BINARY;
  const at::Tensor losses =
      squares ? ((binary ? output.sigmoid() : output) - wanted).square()
              : at::binary_cross_entropy_with_logits(output, wanted, {}, {}, at::Reduction::None);
  return losses.where(target.isfinite(), 0).sum();
}

}  // namespace

Loss ComputeLoss(const v1::Head& head, const at::Tensor& output, const at::Tensor& target,
                 double scale, bool kernels) {
  const bool cross_entropy = head.loss() == v1::Head::LOSS_CROSS_ENTROPY;
  if (!kernels || !(cross_entropy || head.task() == v1::Head::TASK_REGRESSION)) {
    const at::Tensor sum = PlainLoss(head, output, target.to(output.device()));
    return {sum.item<double>(), sum, at::full_like(sum, scale)};
  }
  Loss loss{.root = output};
  if (output.requires_grad()) loss.gradient = NewTensor(output.sizes());
  const at::Tensor values = output.contiguous();
  const auto factor = static_cast<float>(scale);
  loss.sum = cross_entropy ? kernels::CrossEntropy(AsMatrix(values), Integers(target).data(),
                                                   factor, Floats(loss.gradient))
                           : kernels::Squares(Floats(values), Floats(target), values.numel(),
                                              factor, Floats(loss.gradient));
  return loss;
}

at::Tensor AlignTarget(const v1::Head& head, const Flow& output, const Target& target) {
  if (output.values.dim() < 3 || output.values.size(1) == target.values.size(1))
    return target.values;
  const int64_t extra = output.values.size(1) - target.values.size(1);
  // The longest rows may simply lack the target.
  if (extra < 0 ||
      (target.present > 0 && std::ranges::count(output.lengths, target.values.size(1)) == 0)) {
    throw Invalid("the head {} yields {} steps, but its target has {}", Quoted(head.name()),
                  output.values.size(1), target.values.size(1));
  }
  if (target.values.dim() == 2) return at::constant_pad_nd(target.values, {0, extra}, kMissing);
  return at::constant_pad_nd(target.values, {0, 0, 0, extra}, NAN);
}

}  // namespace reprise
