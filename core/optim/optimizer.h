#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/model/model.h"
#include "core/optim/algorithm.h"

namespace reprise {

using NamedTensors = std::vector<std::pair<std::string, at::Tensor>>;

// Turns the gradients that have gathered in a model's parameters into one update.
class Optimizer {
 public:
  struct Report {
    double penalty = 0;                   // The regularisers' part of the loss.
    std::optional<double> gradient_norm;  // Before scaling, when clipping by norm.
  };

  // Throws for a group that gets no parameter.
  Optimizer(const v1::OptimizerSpec& spec, Model& model);

  // The spec's groups, then the one for all other parameters.
  const std::vector<v1::ParameterGroup>& groups() const { return groups_; }

  // Takes a rate for each group. A parameter that got no gradient is left alone.
  Report Step(std::span<const double> rates, bool kernels);

  // For each parameter, the tensors of its state, named PARAMETER/SLOT. Writing to them restores
  // it.
  std::vector<NamedTensors> State() const;

 private:
  struct Entry {
    Parameter* parameter;
    size_t group;
    std::vector<at::Tensor> slots;
    at::Tensor count;  // Of its updates.
    Gradient gradient;
  };

  double Regularize(const Entry& entry) const;

  v1::OptimizerSpec spec_;
  std::vector<v1::ParameterGroup> groups_;
  std::vector<std::unique_ptr<Algorithm>> algorithms_;
  std::vector<Entry> entries_;
};

}  // namespace reprise
