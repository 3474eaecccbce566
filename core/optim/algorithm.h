#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "core/model/parameter.h"
#include "reprise/v1/optimizer.pb.h"

namespace reprise {

// The numbers of one update of one parameter.
struct Update {
  double lr;
  int64_t count;  // This parameter's updates, from 1.
  bool sparse;
  float gradient_scale;
  float coupled_decay;
  float shrink;  // What decoupled decay leaves of a weight.
};

// Applies an update rule. It holds no state of its own.
class Algorithm {
 public:
  virtual ~Algorithm() = default;

  // The names of the tensors, shaped like the parameter and at first zero, that it keeps for each.
  virtual std::span<const std::string_view> slots() const = 0;

  virtual void Apply(const at::Tensor& weights, const Gradient& gradient,
                     std::span<const at::Tensor> state, const Update& update,
                     bool kernels) const = 0;
};

// One maker for each algorithm. docs/extending.md says how to add one.
using AlgorithmMaker = std::unique_ptr<Algorithm>(const v1::Algorithm& spec);
AlgorithmMaker MakeAlgorithm;
AlgorithmMaker MakeSgd, MakeAdagrad, MakeAdadelta, MakeRmsProp, MakeAdam;

}  // namespace reprise
