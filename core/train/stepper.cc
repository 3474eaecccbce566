#include "core/train/stepper.h"

#include <torch/csrc/autograd/autograd.h>

#include <algorithm>

#include "core/model/loss.h"
#include "core/model/meter.h"
#include "core/spec/metric_names.h"

namespace reprise {

Stepper::Stepper(const v1::JobSpec& spec, const Dataset& data, TrainingState& state,
                 Observer& observer)
    : spec_(spec),
      data_(data),
      state_(state),
      observer_(observer),
      order_(data.rows(Split::kTrain), spec.train().batch_size(), spec.train().carry_state(),
             spec.train().shuffle() ? std::optional(spec.seed()) : std::nullopt),
      steps_per_epoch_((order_.batches() + spec.train().accumulate() - 1) /
                       spec.train().accumulate()) {
  for (const v1::ParameterGroup& group : state.optimizer.groups()) {
    schedules_.emplace_back(group.schedule(), group.lr(), steps_per_epoch_);
    rate_names_.push_back(group.has_name() ? "lr/" + group.name() : "lr");
  }
  for (const v1::Head& head : spec.model().heads()) {
    accuracy_names_.push_back(MetricName("train", spec.model(), head, "accuracy"));
  }
  const auto fit = [](auto& list, int size) {
    if (list.size() == size) return;
    list.Clear();
    while (list.size() < size) list.Add();
  };
  fit(*state.progress.mutable_schedules(), static_cast<int>(schedules_.size()));
  fit(*state.progress.mutable_epoch_averages(), 1 + spec.model().heads_size());
  ApplyFreezing(state.progress.step() / steps_per_epoch_);
}

void Stepper::ApplyFreezing(int64_t epoch) {
  if (std::exchange(frozen_for_epoch_, epoch) == epoch) return;
  for (const Parameter& parameter : state_.model.parameters()) {
    parameter.value.requires_grad_(parameter.trainable);
  }
  for (const v1::Freeze& freeze : spec_.model().freeze()) {
    for (const Parameter* parameter : state_.model.Select(freeze.layers(), "model.freeze")) {
      if (!freeze.has_until_epoch() || epoch < freeze.until_epoch())
        parameter->value.requires_grad_(false);
    }
  }
}

double Stepper::GatherGradients(int64_t step) {
  const auto& heads = spec_.model().heads();
  const int64_t first = (step - 1) % steps_per_epoch_ * spec_.train().accumulate();
  const int64_t last = std::min(order_.batches(), first + spec_.train().accumulate());
  // All batches come first, since a mean is over the targets of the whole step.
  Random augmentation(spec_.seed(), "augmentation", step);
  std::vector<Batch> batches;
  std::vector<double> present(heads.size());
  rows_ = 0;
  for (int64_t number = first; number < last; ++number) {
    const std::span<const int64_t> rows = order_.Rows((step - 1) / steps_per_epoch_, number);
    batches.push_back(MakeBatch(data_, spec_.model(), rows, &augmentation));
    for (int i = 0; i < heads.size(); ++i)
      present[i] += static_cast<double>(batches.back().targets[i].present);
    rows_ += std::ssize(rows);
  }

  if (first == 0) state_.carried.clear();
  Pass pass{.training = true,
            .kernels = state_.model.device().is_cpu(),
            .random = Random(spec_.seed(), "layers", step),
            .carried = spec_.train().carry_state() ? &state_.carried : nullptr};
  hits_.assign(heads.size(), {});
  double total = 0;
  for (const Batch& batch : batches) {
    const std::vector<Flow> outputs = state_.model.Forward(batch.inputs, pass);
    std::vector<at::Tensor> roots;
    std::vector<at::Tensor> gradients;
    for (int i = 0; i < heads.size(); ++i) {
      if (batch.targets[i].present == 0) continue;
      const at::Tensor target = AlignTarget(heads[i], outputs[i], batch.targets[i]);
      const double scale =
          heads[i].weight() / (heads[i].reduction() == v1::Head::REDUCTION_MEAN ? present[i] : 1);
      Loss loss = ComputeLoss(heads[i], outputs[i].values, target, scale, pass.kernels);
      total += scale * loss.sum;
      if (heads[i].task() != v1::Head::TASK_REGRESSION) {
        const auto [met, judged] = CountHits(outputs[i], target);
        hits_[i] = {hits_[i].met + met, hits_[i].total + judged};
      }
      if (!loss.root.requires_grad()) continue;
      roots.push_back(std::move(loss.root));
      gradients.push_back(std::move(loss.gradient));
    }
    if (!roots.empty()) torch::autograd::backward(roots, gradients);
  }
  return total;
}

double Stepper::Step() {
  const int64_t step = state_.progress.step() + 1;
  ApplyFreezing((step - 1) / steps_per_epoch_);
  double loss = GatherGradients(step);
  rates_.clear();
  for (int i = 0; i < std::ssize(schedules_); ++i) {
    rates_.push_back(schedules_[i].Rate(step, state_.progress.schedules(i)));
  }
  const Optimizer::Report report = state_.optimizer.Step(rates_, state_.model.device().is_cpu());
  state_.progress.set_step(step);

  static const std::string kLossName = "train/loss";
  loss = static_cast<float>(loss + report.penalty);
  Report(0, kLossName, loss, rows_);
  for (int i = 0; i < std::ssize(hits_); ++i) {
    const auto [met, total] = hits_[i];
    if (total > 0)
      Report(1 + i, accuracy_names_[i], static_cast<double>(met) / static_cast<double>(total),
             total);
  }
  for (size_t i = 0; i < rates_.size(); ++i) observer_.OnMetric(rate_names_[i], step, rates_[i]);
  if (report.gradient_norm)
    observer_.OnMetric("train/grad_norm", step, static_cast<float>(*report.gradient_norm));
  return loss;
}

void Stepper::Report(int series, const std::string& name, double value, int64_t weight) {
  observer_.OnMetric(name, state_.progress.step(), value);
  v1::Average& average = *state_.progress.mutable_epoch_averages(series);
  average.set_sum(average.sum() + value * static_cast<double>(weight));
  average.set_weight(average.weight() + static_cast<double>(weight));
}

void Stepper::EndEpoch() {
  for (int series = 0; series < state_.progress.epoch_averages_size(); ++series) {
    v1::Average& average = *state_.progress.mutable_epoch_averages(series);
    if (average.weight() == 0) continue;
    const std::string name =
        series == 0
            ? "train/epoch_loss"
            : MetricName("train", spec_.model(), spec_.model().heads(series - 1), "epoch_accuracy");
    observer_.OnMetric(name, state_.progress.step(), average.sum() / average.weight());
    average.Clear();
  }
}

void Stepper::AfterEvaluation() {
  v1::Progress& progress = state_.progress;
  for (int i = 0; i < std::ssize(schedules_); ++i) {
    schedules_[i].OnEvaluation(progress.step(), progress.stale_evaluations(),
                               *progress.mutable_schedules(i));
  }
}

}  // namespace reprise
