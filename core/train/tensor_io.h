#pragma once

// Between tensors and the bytes of a snapshot.

#include <span>
#include <vector>

#include "core/optim/optimizer.h"
#include "core/snapshot/safetensors.h"

namespace reprise {

// Views of the tensors. Those on another device are first replaced by copies on the CPU.
std::vector<TensorView> ViewsOf(NamedTensors& tensors);

// A CPU tensor with its own copy of the values.
at::Tensor TensorFrom(const TensorView& view);

// Copies stored values in. Throws kInvalidArgument, with both shapes, where they differ.
void Assign(const at::Tensor& tensor, const TensorView& view);
void Load(Parameter& parameter, const TensorView& view);

// Null where there is none of that name.
const TensorView* FindView(std::span<const TensorView> views, std::string_view name);

// Loads each of the model's parameters that has a view, and returns the names of the others.
std::vector<std::string> LoadWeights(Model& model, std::span<const TensorView> views);

}  // namespace reprise
