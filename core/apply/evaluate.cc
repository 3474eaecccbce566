#include <algorithm>
#include <cmath>

#include "core/apply/apply.h"
#include "core/base/error.h"
#include "core/base/repeated.h"
#include "core/data/batch/tensors.h"
#include "core/kernels/losses.h"
#include "core/train/evaluation.h"
#include "core/train/runtime.h"
#include "core/train/tensor_io.h"

namespace reprise {
namespace {

constexpr int kMostConfusedClasses = 500;

bool HasLabels(const Column& target) {
  return std::ranges::any_of(target.codes, [](int32_t code) { return code != kMissing; }) ||
         std::ranges::any_of(target.numbers, [](float number) { return !std::isnan(number); });
}

void CountConfusion(const Flow& output, const at::Tensor& target, v1::ConfusionMatrix& matrix) {
  const at::Tensor values = output.values.cpu().contiguous();
  const kernels::Matrix scores = AsMatrix(values);
  const int64_t count = output.forest ? std::ssize(output.forest->roots) : scores.rows;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t position = output.forest ? output.forest->roots[i] : i;
    const int64_t actual = Integers(target)[position];
    if (actual < 0) continue;
    const int64_t predicted = kernels::ArgMax(scores.Row(position), scores.cols);
    ++(*matrix.mutable_counts())[static_cast<int>(actual * scores.cols + predicted)];
  }
}

}  // namespace

v1::Evaluation EvaluateSnapshot(const v1::JobSpec& spec, std::string_view snapshot) {
  v1::Evaluation evaluation;
  WithRuntime(spec, [&](at::Device device) {
    const SnapshotContents contents = ParseSnapshot(snapshot);
    const Dataset data = LoadDataset(spec, contents.preprocessing,
                                     [&](std::string_view line) { evaluation.add_notes(line); });
    if (std::ranges::none_of(data.targets, HasLabels)) {
      throw Invalid(
          "no row has a value for the target, so there is nothing to evaluate; `predict` needs "
          "none");
    }
    const Model model = TrainedModel(spec.model(), contents, data.preprocessing, device);

    std::vector<v1::ConfusionMatrix*> matrices;
    for (const v1::Fitted& head : data.preprocessing.heads()) {
      const int classes = head.vocabularies().empty() ? 0 : head.vocabularies(0).words_size();
      v1::ConfusionMatrix*& matrix = matrices.emplace_back();
      if (classes == 0 || classes > kMostConfusedClasses) continue;
      matrix = evaluation.add_confusion();
      matrix->set_head(head.name());
      *matrix->mutable_classes() = head.vocabularies(0).words();
      AddCopies(matrix->mutable_counts(), int64_t{classes} * classes, 0);
    }
    const auto inspect = [&](int head, const Flow& output, const at::Tensor& target) {
      if (matrices[head] != nullptr) CountConfusion(output, target, *matrices[head]);
    };
    const std::span<const int64_t> rows = data.rows(Split::kTest);
    evaluation.set_rows(std::ssize(rows));
    for (const v1::Figure& figure : Evaluate(spec, model, data, rows, "test", inspect)) {
      (*evaluation.mutable_metrics())[figure.name().substr(figure.name().find('/') + 1)] =
          figure.value();
    }
  });
  return evaluation;
}

}  // namespace reprise
