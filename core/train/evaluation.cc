#include "core/train/evaluation.h"

#include <ATen/core/grad_mode.h>

#include "core/data/order.h"
#include "core/model/loss.h"
#include "core/model/meter.h"
#include "core/spec/metric_names.h"

namespace reprise {

std::vector<v1::Figure> Evaluate(const v1::JobSpec& spec, const Model& model, const Dataset& data,
                                 std::span<const int64_t> rows, std::string_view split,
                                 const Inspector& inspect) {
  const at::NoGradGuard no_grad;
  const auto& heads = spec.model().heads();
  std::vector<Meter> meters;
  std::vector<v1::Average> losses(heads.size());
  meters.reserve(heads.size());
  for (int i = 0; i < heads.size(); ++i) meters.emplace_back(heads[i], data.preprocessing.heads(i));

  // With nothing kept for a backward pass, larger batches fit the same memory.
  const bool carries = spec.train().carry_state();
  BatchOrder order(rows, spec.train().batch_size() * (carries ? 1 : 4), carries);
  CarriedState carried;
  Pass pass{.kernels = model.device().is_cpu(), .carried = carries ? &carried : nullptr};
  for (int64_t number = 0; number < order.batches(); ++number) {
    const Batch batch = MakeBatch(data, spec.model(), order.Rows(0, number));
    const std::vector<Flow> outputs = model.Forward(batch.inputs, pass);
    for (int i = 0; i < heads.size(); ++i) {
      const at::Tensor target = AlignTarget(heads[i], outputs[i], batch.targets[i]);
      meters[i].Add(outputs[i], target);
      if (inspect) inspect(i, outputs[i], target);
      const double sum = ComputeLoss(heads[i], outputs[i].values, target, 1, pass.kernels).sum;
      losses[i].set_sum(losses[i].sum() + sum);
      losses[i].set_weight(losses[i].weight() + static_cast<double>(batch.targets[i].present));
    }
  }

  std::vector<double> values{0};
  for (int i = 0; i < heads.size(); ++i) {
    const double loss = losses[i].sum() / losses[i].weight();
    if (losses[i].weight() > 0 || heads.size() == 1) values[0] += heads[i].weight() * loss;
    if (heads.size() > 1) values.push_back(loss);
    for (const int metric : heads[i].metrics()) values.push_back(meters[i].Figure(metric));
  }
  std::vector<v1::Figure> figures;
  for (const std::string& name : MetricNames(split, spec.model())) {
    v1::Figure& figure = figures.emplace_back();
    figure.set_name(name);
    figure.set_value(values[figures.size() - 1]);
  }
  return figures;
}

}  // namespace reprise
