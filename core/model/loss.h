#pragma once

#include "core/data/batch/batch.h"
#include "reprise/v1/model.pb.h"

namespace reprise {

// One head's loss on one batch.
struct Loss {
  double sum = 0;  // Over the targets that are present.
  // The backward pass starts at `root`, with this gradient.
  at::Tensor root;
  at::Tensor gradient;
};

// The gradient, made only where the output needs one, is that of `scale` times the sum.
Loss ComputeLoss(const v1::Head& head, const at::Tensor& output, const at::Tensor& target,
                 double scale, bool kernels);

// A batch's target in the shape of the head's output. Throws where their steps cannot be matched.
at::Tensor AlignTarget(const v1::Head& head, const Flow& output, const Target& target);

}  // namespace reprise
