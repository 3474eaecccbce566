#pragma once

#include <map>
#include <string>

#include "core/base/random.h"
#include "core/data/batch/batch.h"
#include "reprise/v1/model.pb.h"

namespace reprise {

// The state in which recurrent layers ended the last window of running text, by name.
using CarriedState = std::map<std::string, at::Tensor>;

// What one trip through a model needs beside its input.
struct Pass {
  bool training = false;
  // Whether layers run their CPU kernels, or their plain ATen forms, which work on any device.
  bool kernels = true;
  // Layers draw from it in their order, so it decides every random choice of the pass.
  Random random{0, ""};
  CarriedState* carried = nullptr;
};

class Layer {
 public:
  virtual ~Layer() = default;

  virtual Flow Forward(const Flow& flow, Pass& pass) = 0;

  // Offers this layer the work of the one after it, so that one kernel does both.
  virtual bool Absorb(const v1::Layer& /*next*/) { return false; }
  // Whether it can take a Flow whose tokens have not yet been looked up in their table.
  virtual bool TakesTables() const { return false; }
};

}  // namespace reprise
