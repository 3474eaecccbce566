#include "core/train/sampler.h"

#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "core/data/batch/tensors.h"
#include "core/data/prepare/prepare.h"
#include "core/spec/fields.h"

namespace reprise {
namespace {

int64_t DrawClass(const at::Tensor& logits, double temperature, Random& random) {
  if (temperature <= 0) return logits.argmax().item<int64_t>();
  const at::Tensor bounds = (logits.to(at::kDouble) / temperature).softmax(0).cumsum(0);
  return std::min(bounds.le(random.Uniform()).sum().item<int64_t>(), logits.size(0) - 1);
}

}  // namespace

Sampler::Sampler(const v1::JobSpec& spec, const Model& model,
                 const v1::Preprocessing& preprocessing)
    : spec_(spec),
      model_(model),
      preprocessing_(preprocessing),
      recurrent_(!spec.model().has_exported()) {
  v1::ModelSpec layers = spec.model();
  ForEach<v1::Layer>(layers, "", [&](const v1::Layer& layer, const std::string&) {
    recurrent_ &= !layer.has_transformer() && !layer.has_positions();
  });
  token_of_class_ = Encode(absl::StrJoin(preprocessing.heads(0).vocabularies(0).words(), ""));
}

std::vector<int64_t> Sampler::Encode(const std::string& text) const {
  Column column = ScalarColumn();
  column.AddWord(text);
  column.rows = 1;
  v1::Input input = spec_.model().inputs(0);
  input.mutable_text()->clear_max_length();
  v1::Fitted fitted = preprocessing_.inputs(0);
  PrepareInput(input, column, {.subject = "the prompt", .fitted = fitted});
  return {column.codes.begin(), column.codes.end()};
}

std::string Sampler::Continue(const Sampling& sampling) const {
  const at::NoGradGuard no_grad;
  CarriedState carried;
  Pass pass{.kernels = model_.device().is_cpu(), .carried = recurrent_ ? &carried : nullptr};
  Random random(sampling.seed, "sample");
  std::vector<int64_t> context = Encode(sampling.prompt.empty() ? "\n" : sampling.prompt);
  std::string text;
  for (int64_t i = 0; i < sampling.length; ++i) {
    if (!recurrent_ && std::ssize(context) > spec_.data().window()) {
      context.erase(context.begin(), context.end() - spec_.data().window());
    }
    const std::array inputs{Flow{IndexTensor(context).unsqueeze(0)}};
    // An exported model may yield padding after the last real step.
    const at::Tensor logits =
        model_.Forward(inputs, pass)[0].values[0][std::ssize(context) - 1].cpu();
    const int64_t drawn = DrawClass(logits, sampling.temperature, random);
    text += preprocessing_.heads(0).vocabularies(0).words(static_cast<int>(drawn));
    if (recurrent_) context.clear();
    context.push_back(token_of_class_[drawn]);
  }
  return text;
}

}  // namespace reprise
