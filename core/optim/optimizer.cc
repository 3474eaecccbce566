#include "core/optim/optimizer.h"

#include <ATen/Functions.h>
#include <ATen/core/grad_mode.h>

#include <cmath>
#include <map>

#include "core/base/memory.h"
#include "core/data/batch/tensors.h"
#include "core/schedule/schedule.h"

namespace reprise {
namespace {

double SumOfSquares(const at::Tensor& values) {
  const at::Tensor flat = values.flatten();
  return flat.dot(flat).item<double>();
}

}  // namespace

Optimizer::Optimizer(const v1::OptimizerSpec& spec, Model& model)
    : spec_(spec), groups_(EffectiveGroups(spec)) {
  std::map<const Parameter*, size_t> group_of;
  for (size_t group = 0; group < groups_.size(); ++group) {
    algorithms_.push_back(MakeAlgorithm(groups_[group].algorithm()));
    const std::string key = fmt::format("optimizer.groups.{}.layers", group);
    const size_t before = group_of.size();
    for (const Parameter* parameter : model.Select(groups_[group].layers(), key)) {
      group_of.emplace(parameter, group);
    }
    if (group_of.size() == before && group + 1 < groups_.size()) {
      throw Invalid("{}: an earlier group has taken all that it matches", key);
    }
  }

  double bytes = 0;
  for (Parameter& parameter : model.parameters()) {
    if (!parameter.trainable) continue;
    const size_t group = group_of.contains(&parameter) ? group_of[&parameter] : groups_.size() - 1;
    Entry& entry = entries_.emplace_back(&parameter, group);
    const size_t slots = algorithms_[group]->slots().size();
    // Twice, since a snapshot copies it all.
    bytes += 2 * static_cast<double>((1 + slots) * parameter.value.nbytes());
    CheckFitsInMemory(bytes, "the model with its optimizer");
    for (size_t i = 0; i < slots; ++i) {
      entry.slots.push_back(
          NewLastingTensor(parameter.value.sizes(), parameter.value.options()).zero_());
    }
    entry.count = at::zeros({}, at::kLong);
  }
}

// Adds the regularisers' gradient, and returns their loss. For a sparse parameter, both cover the
// rows in the batch.
double Optimizer::Regularize(const Entry& entry) const {
  const v1::ParameterGroup& group = groups_[entry.group];
  if (group.l1() == 0 && group.l2() == 0) return 0;
  const auto& [values, rows] = entry.gradient;
  const at::Tensor& all = entry.parameter->value;
  const at::Tensor weights = rows.defined() ? all.index_select(0, rows) : all;
  double penalty = 0;
  if (group.l2() > 0) {
    values.add_(weights, group.l2());
    penalty += group.l2() / 2 * SumOfSquares(weights);
  }
  if (group.l1() > 0) {
    values.add_(weights.sign(), group.l1());
    penalty += group.l1() * weights.norm(1).item<double>();
  }
  return penalty;
}

Optimizer::Report Optimizer::Step(std::span<const double> rates, bool kernels) {
  const at::NoGradGuard no_grad;
  Report report;
  double squares = 0;
  for (Entry& entry : entries_) {
    entry.gradient = entry.parameter->TakeGradient();
    const at::Tensor& values = entry.gradient.values;
    if (!values.defined()) continue;
    report.penalty += Regularize(entry);
    if (spec_.has_clip_value()) values.clamp_(-spec_.clip_value(), spec_.clip_value());
    if (spec_.has_clip_norm()) squares += SumOfSquares(values);
  }
  double scale = 1;
  if (spec_.has_clip_norm()) {
    report.gradient_norm = std::sqrt(squares);
    scale = std::min(1.0, spec_.clip_norm() / (std::sqrt(squares) + 1e-6));
  }

  for (Entry& entry : entries_) {
    const Gradient gradient = std::exchange(entry.gradient, {});
    if (!gradient.values.defined()) continue;
    const v1::ParameterGroup& group = groups_[entry.group];
    const double lr = rates[entry.group];
    const bool decouples = group.algorithm().has_adamw();
    const double decoupled = group.decoupled_decay() + (decouples ? group.weight_decay() : 0);
    algorithms_[entry.group]->Apply(
        entry.parameter->value, gradient, entry.slots,
        {.lr = lr,
         .count = ++Integers(entry.count)[0],
         .sparse = gradient.rows.defined(),
         .gradient_scale = static_cast<float>(scale),
         .coupled_decay = static_cast<float>(decouples ? 0 : group.weight_decay()),
         .shrink = static_cast<float>(1 - lr * decoupled)},
        kernels);
  }
  return report;
}

std::vector<NamedTensors> Optimizer::State() const {
  std::vector<NamedTensors> states;
  for (const Entry& entry : entries_) {
    NamedTensors& state = states.emplace_back();
    const std::string& name = entry.parameter->name;
    const std::span<const std::string_view> names = algorithms_[entry.group]->slots();
    for (size_t i = 0; i < names.size(); ++i) {
      state.emplace_back(fmt::format("{}/{}", name, names[i]), entry.slots[i]);
    }
    state.emplace_back(name + "/step", entry.count);
  }
  return states;
}

}  // namespace reprise
