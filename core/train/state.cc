#include "core/train/state.h"

#include <algorithm>

#include "core/data/batch/tensors.h"
#include "core/kernels/elementwise.h"
#include "core/train/tensor_io.h"

namespace reprise {

TrainingState::TrainingState(const v1::JobSpec& spec, const v1::Preprocessing& preprocessing,
                             at::Device device, const Notes& notes)
    : model(spec.model(), preprocessing, device, notes), optimizer(spec.optimizer(), model) {}

std::string TrainingState::Capture(const v1::Preprocessing& preprocessing) const {
  NamedTensors weights;
  for (const Parameter& parameter : model.parameters())
    weights.emplace_back(parameter.name, parameter.value);
  NamedTensors slots;
  for (const NamedTensors& state : optimizer.State())
    slots.insert(slots.end(), state.begin(), state.end());
  NamedTensors recurrent(carried.begin(), carried.end());
  return WriteSnapshot(
      {ViewsOf(weights), ViewsOf(slots), ViewsOf(recurrent), preprocessing, progress});
}

void TrainingState::Restore(const SnapshotContents& contents, bool inherited) {
  std::vector<std::string> absent = LoadWeights(model, contents.model);
  const ViewsByName stored = ByName(contents.optimizer);
  for (const NamedTensors& state : optimizer.State()) {
    // All or nothing: another algorithm's step count would mislead this one's empty averages.
    const auto lacking = std::ranges::find_if(
        state, [&](const auto& named) { return !stored.contains(named.first); });
    if (lacking != state.end()) {
      absent.push_back(lacking->first);
      continue;
    }
    for (const auto& [name, tensor] : state) Assign(tensor, *stored.at(name));
  }
  if (!absent.empty() && !inherited) {
    throw Error(Code::kDataLoss, "the snapshot lacks {}", absent[0]);
  }
  for (const TensorView& view : contents.carried)
    carried[view.name] = TensorFrom(view).to(model.device());
  progress = contents.progress;
}

bool TrainingState::WeightsAreFinite() const {
  return std::ranges::all_of(model.parameters(), [](const Parameter& parameter) {
    const at::Tensor& value = parameter.value;
    if (!parameter.trainable) return !value.isnan().any().item<bool>();  // A mask may hold -inf.
    return value.is_cpu() ? kernels::AllFinite(Floats(value), value.numel())
                          : value.isfinite().all().item<bool>();
  });
}

}  // namespace reprise
