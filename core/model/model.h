#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "core/model/exported/network.h"
#include "core/model/layer_stack.h"
#include "reprise/v1/snapshot.pb.h"

namespace reprise {

// Inputs, each through its own layers; joined; a trunk; a head for each target. Or else an
// exported program in the place of them all.
class Model {
 public:
  // The weights have no values until they are initialised or loaded. Throws kInvalidArgument for
  // shapes that do not fit.
  Model(const v1::ModelSpec& spec, const v1::Preprocessing& preprocessing, at::Device device,
        const Notes& notes);

  // Starts each parameter that has not been loaded, from the seed and its name alone.
  void Initialize(uint64_t seed);

  // Each head's output, before any softmax or sigmoid.
  std::vector<Flow> Forward(std::span<const Flow> inputs, Pass& pass) const;

  std::deque<Parameter>& parameters() { return parameters_; }
  const std::deque<Parameter>& parameters() const { return parameters_; }
  // The parameters that any pattern selects. Throws for a pattern that selects none.
  std::vector<Parameter*> Select(const google::protobuf::RepeatedPtrField<std::string>& patterns,
                                 std::string_view key);
  int64_t CountWeights() const;
  const std::vector<std::string>& outline() const { return outline_; }
  at::Device device() const { return device_; }

 private:
  void BuildLayers(const v1::ModelSpec& spec, const v1::Preprocessing& preprocessing,
                   Workshop& workshop);

  at::Device device_;
  std::deque<Parameter> parameters_;
  std::optional<exported::Network> exported_;
  std::vector<LayerStack> encoders_;
  LayerStack trunk_;
  std::vector<LayerStack> heads_;
  std::vector<std::string> outline_;
};

}  // namespace reprise
