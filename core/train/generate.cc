#include "core/train/generate.h"

#include "core/spec/files.h"
#include "core/train/runtime.h"
#include "core/train/sampler.h"
#include "core/train/tensor_io.h"

namespace reprise {

std::string Generate(const v1::JobSpec& spec, std::string_view snapshot, const Sampling& sampling) {
  if (!IsRunningText(spec.data())) {
    throw Error(Code::kFailedPrecondition,
                "only a language model can generate text: one trained with `data.format: text`");
  }
  std::string text;
  WithRuntime(spec, [&](at::Device device) {
    const SnapshotContents contents = ParseSnapshot(snapshot);
    const Model model = TrainedModel(spec.model(), contents, contents.preprocessing, device);
    text = Sampler(spec, model, contents.preprocessing).Continue(sampling);
  });
  return text;
}

}  // namespace reprise
