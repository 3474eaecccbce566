#pragma once

// Between tensors and the bytes of a snapshot.

#include <map>
#include <span>
#include <vector>

#include "core/optim/optimizer.h"
#include "core/snapshot/contents.h"

namespace reprise {

// Views of the tensors. Those on another device are first replaced by copies on the CPU.
std::vector<TensorView> ViewsOf(NamedTensors& tensors);

// A CPU tensor with its own copy of the values.
at::Tensor TensorFrom(const TensorView& view);

// Copies stored values in. Throws kInvalidArgument, with both shapes, where they differ.
void Assign(const at::Tensor& tensor, const TensorView& view);
void Load(Parameter& parameter, const TensorView& view);

using ViewsByName = std::map<std::string_view, const TensorView*>;
ViewsByName ByName(std::span<const TensorView> views);

// Loads each of the model's parameters that has a view, and returns the names of the others.
std::vector<std::string> LoadWeights(Model& model, std::span<const TensorView> views);

// A snapshot's model, for data that has been prepared as the snapshot says.
Model TrainedModel(const v1::ModelSpec& spec, const SnapshotContents& snapshot,
                   const v1::Preprocessing& preprocessing, at::Device device);

}  // namespace reprise
