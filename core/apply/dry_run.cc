#include "core/apply/dry_run.h"

#include <fmt/ranges.h>

namespace reprise {
namespace {

template <class Words>
std::string FirstFew(const Words& words) {
  constexpr int kShown = 12;
  if (words.size() <= kShown) return fmt::to_string(fmt::join(words, ", "));
  return fmt::format("{} and {} more", fmt::join(words.begin(), words.begin() + kShown, ", "),
                     words.size() - kShown);
}

std::string DescribeInput(const v1::Input& input, const v1::Fitted& fitted) {
  std::string line =
      fmt::format("input {} ({}): {}", input.name(), fitted.kind(), FirstFew(input.columns()));
  if (fitted.has_tokens()) line += fmt::format("; {} tokens", fitted.tokens());
  if (input.has_image()) line += fmt::format("; {}", fmt::join(fitted.shape(), " × "));
  if (!fitted.flagged().empty()) line += "; some are missing";
  return line;
}

std::string DescribeTarget(const v1::Head& head, const v1::Fitted& fitted) {
  std::string line =
      fmt::format("target {} ({}): {}", head.name(), fitted.kind(), FirstFew(head.target()));
  if (fitted.vocabularies().empty()) return line;
  const auto& classes = fitted.vocabularies(0).words();
  return fmt::format("{}; {} classes: {}", line, classes.size(), FirstFew(classes));
}

class FirstStep : public Observer {
 public:
  explicit FirstStep(const v1::ModelSpec& model) : model_(model) {}

  void OnBuilt(const v1::Preprocessing& fitted, const std::vector<std::string>& outline) override {
    for (int i = 0; i < model_.inputs_size(); ++i) {
      report.add_columns(DescribeInput(model_.inputs(i), fitted.inputs(i)));
    }
    for (int i = 0; i < model_.heads_size(); ++i) {
      report.add_columns(DescribeTarget(model_.heads(i), fitted.heads(i)));
    }
    report.mutable_layers()->Assign(outline.begin(), outline.end());
  }
  void OnStart(const v1::TrainingPlan& plan) override { *report.mutable_plan() = plan; }
  void OnMetric(std::string_view name, int64_t /*step*/, double value) override {
    if (name == "train/loss") report.set_first_loss(value);
  }
  void OnLog(std::string_view line) override { report.add_notes(line); }
  void OnReport(int64_t /*step*/, std::string_view /*text*/) override {}
  void OnSnapshots(std::vector<Snapshot> /*snapshots*/) override {}
  bool StopRequested() override { return true; }

  v1::DryRunReport report;

 private:
  const v1::ModelSpec& model_;
};

}  // namespace

v1::DryRunReport DryRun(const Job& job) {
  FirstStep observer(job.spec.model());
  Train(job, observer);
  return std::move(observer.report);
}

}  // namespace reprise
