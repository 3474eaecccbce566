#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <initializer_list>

#include "core/model/parameter.h"

namespace reprise {

// Takes the result's gradient, contiguous, and gives the input's if that is `wanted`. Parameters'
// gradients go straight to their sinks, which saves autograd a node and a tensor for each.
using BackwardPass = std::function<at::Tensor(const at::Tensor& gradient, bool wanted)>;

// Makes a kernel's result known to autograd, as one node, if the input or a parameter learns.
// Returns an alias of `result`, so `backward` may hold `result` without making a cycle.
at::Tensor Record(const at::Tensor& result, const at::Tensor& input,
                  std::initializer_list<const Parameter*> parameters, BackwardPass backward);

}  // namespace reprise
