#include "core/model/meter.h"

#include <algorithm>
#include <cmath>

#include "core/data/batch/tensors.h"
#include "core/kernels/losses.h"
#include "core/model/statistics.h"

namespace reprise {
namespace {

// A batch's answers beside its targets, for classes or binary outputs.
class Answers {
 public:
  Answers(const Flow& output, const at::Tensor& target)
      : held_(output.values.is_cpu() ? output.values.contiguous()
                                     : output.values.cpu().contiguous()),
        outputs_(AsMatrix(held_)),
        classes_(target.scalar_type() == at::kLong ? Integers(target).data() : nullptr),
        bits_(classes_ == nullptr ? Floats(target) : nullptr) {}

  const kernels::Matrix& outputs() const { return outputs_; }

  // Calls `judge(answer, wanted, output)` for each target that one position has. For classes these
  // are classes; for binary targets, 0 or 1 at each output.
  template <class Judge>
  void At(int64_t position, Judge judge) const {
    const float* row = outputs_.Row(position);
    if (classes_ != nullptr) {
      if (classes_[position] == kMissing) return;
      return judge(kernels::ArgMax(row, outputs_.cols), classes_[position], 0);
    }
    for (int64_t i = 0; i < outputs_.cols; ++i) {
      const float wanted = bits_[position * outputs_.cols + i];
      if (!std::isnan(wanted)) judge(row[i] > 0 ? 1 : 0, static_cast<int64_t>(wanted), i);
    }
  }

 private:
  at::Tensor held_;
  kernels::Matrix outputs_;
  const int64_t* classes_;
  const float* bits_;
};

}  // namespace

std::pair<int64_t, int64_t> CountHits(const Flow& output, const at::Tensor& target) {
  const Answers answers(output, target);
  int64_t hits = 0;
  int64_t total = 0;
  const int64_t count = output.forest ? std::ssize(output.forest->roots) : answers.outputs().rows;
  for (int64_t i = 0; i < count; ++i) {
    answers.At(output.forest ? output.forest->roots[i] : i,
               [&](int64_t answer, int64_t wanted, int64_t) {
                 hits += answer == wanted ? 1 : 0;
                 ++total;
               });
  }
  return {hits, total};
}

Meter::Meter(const v1::Head& head, const v1::Fitted& fitted)
    : head_(&head),
      fitted_(&fitted),
      wants_perplexity_(std::ranges::count(head.metrics(), v1::Head::METRIC_PERPLEXITY) > 0) {}

void Meter::AddNumbers(const at::Tensor& outputs, const at::Tensor& target) {
  series_.resize(outputs.size(-1));
  for (int64_t i = 0; i < outputs.numel(); ++i) {
    if (std::isnan(Floats(target)[i])) continue;
    const auto which = static_cast<int>(i % outputs.size(-1));
    const auto unscaled = [&](double x) {
      return x * fitted_->scale(which) + fitted_->mean(which);
    };
    series_[which].answers.push_back(unscaled(Floats(outputs)[i]));
    series_[which].targets.push_back(unscaled(Floats(target)[i]));
  }
}

void Meter::Add(const Flow& output, const at::Tensor& target) {
  if (head_->task() == v1::Head::TASK_REGRESSION) {
    return AddNumbers(output.values.cpu().contiguous(), target);
  }
  const Answers answers(output, target);
  const kernels::Matrix& outputs = answers.outputs();
  const bool classes = head_->task() == v1::Head::TASK_CLASSIFICATION;
  const Forest* forest = output.forest.get();
  std::vector<Share> examples(forest != nullptr ? forest->roots.size() : target.size(0));
  tallies_.resize(outputs.cols);
  for (int64_t position = 0; position < outputs.rows; ++position) {
    const int64_t example = forest != nullptr ? forest->trees[position]
                                              : position / (outputs.rows / std::ssize(examples));
    answers.At(position, [&](int64_t answer, int64_t wanted, int64_t which) {
      node_accuracy_.Add(answer == wanted);
      examples[example].Add(answer == wanted);
      if (forest != nullptr && forest->roots[example] != position) return;
      accuracy_.Add(answer == wanted);
      if (classes || answer == 1) ++tallies_[classes ? answer : which].answered;
      if (classes ? wanted == kUnseen : wanted == 0) return;
      Tally& tally = tallies_[classes ? wanted : which];
      ++tally.wanted;
      tally.both += answer == wanted ? 1 : 0;
    });
  }
  for (const Share& example : examples) {
    if (example.total > 0) exact_match_.Add(example.hits == example.total);
  }
  if (wants_perplexity_) {
    surprise_ += kernels::CrossEntropy(outputs, Integers(target).data(), 0, nullptr);
    surprises_ += std::ranges::count_if(Integers(target), [](int64_t label) { return label >= 0; });
  }
}

// Over the classes that were ever wanted or answered, as scikit-learn does.
double Meter::MacroF1() const {
  double sum = 0;
  double count = 0;
  for (const Tally& tally : tallies_) {
    if (tally.answered + tally.wanted == 0) continue;
    sum += 2 * static_cast<double>(tally.both) / static_cast<double>(tally.answered + tally.wanted);
    ++count;
  }
  return sum / count;
}

double Meter::MeanOverOutputs(double (*figure)(std::span<const double>,
                                               std::span<const double>)) const {
  double sum = 0;
  for (const Series& series : series_) sum += figure(series.answers, series.targets);
  return sum / static_cast<double>(series_.size());
}

double Meter::Figure(int metric) const {
  switch (metric) {
    case v1::Head::METRIC_ACCURACY:
      return accuracy_.value();
    case v1::Head::METRIC_NODE_ACCURACY:
      return node_accuracy_.value();
    case v1::Head::METRIC_EXACT_MATCH:
      return exact_match_.value();
    case v1::Head::METRIC_MACRO_F1:
      return MacroF1();
    case v1::Head::METRIC_PERPLEXITY:
      return std::exp(surprise_ / static_cast<double>(surprises_));
    case v1::Head::METRIC_RMSE:
      return MeanOverOutputs(RootMeanSquaredError);
    case v1::Head::METRIC_R2:
      return MeanOverOutputs(RSquared);
    case v1::Head::METRIC_PEARSON:
      return MeanOverOutputs(Pearson);
    case v1::Head::METRIC_SPEARMAN:
      return MeanOverOutputs(Spearman);
    default:
      return NAN;
  }
}

}  // namespace reprise
