#include "client/output/run_view.h"

#include <absl/strings/strip.h>
#include <fmt/format.h>

namespace reprise {

void RunView::Show(const v1::WatchRunResponse& response) {
  const v1::PointBatch& points = response.points();
  for (int i = 0; i < points.steps_size(); ++i) {
    TakePoint(points.names().at(static_cast<int>(points.name_indexes(i))), points.steps(i),
              points.values(i));
  }
  if (!points.steps().empty()) {
    bar_.NoteStep(*points.steps().rbegin(), *points.times_ms().rbegin());
  }
  for (const v1::Event& event : response.events()) TakeEvent(event);
  if (!response.has_run()) return;
  const v1::Run& run = response.run();
  if (run.state() == v1::RUN_STATE_SUCCEEDED && run.has_best_step()) {
    PrintLine(fmt::format("best: step {}  {}", run.best_step(), FormatFigures(Sorted(run.best()))));
  }
  std::fflush(lines_);
  bar_.Draw(run);
}

void RunView::TakePoint(const std::string& name, int64_t step, double value) {
  // A step's points may come in several responses, so only what follows shows that it is complete.
  if (step != step_) FinishStep();
  step_ = step;
  if (name.starts_with("val/")) {
    validation_[name] = value;
  } else if (name.starts_with("test/")) {
    test_[name] = value;
  } else if (name == "train/loss" || name == "train/accuracy") {
    Mean& mean = training_[name];
    mean.sum += value;
    ++mean.count;
  } else if (std::string_view figure = name; absl::ConsumePrefix(&figure, "train/epoch_")) {
    epoch_means_[fmt::format("train/{}", figure)] = value;
  }
}

void RunView::TakeEvent(const v1::Event& event) {
  FinishStep();
  if (event.has_started()) {
    plan_ = event.started().plan();
    training_.clear();
    bar_.ForgetSpeed();
  }
  if (const std::string text = DescribeEvent(event); !text.empty()) PrintLine(text);
}

void RunView::FinishStep() {
  const int64_t per_epoch = std::max<int64_t>(1, plan_.steps_per_epoch());
  const bool only_trains = plan_.validation_rows() == 0;
  if (!validation_.empty() || (only_trains && !training_.empty() && step_ % per_epoch == 0)) {
    Figures figures = std::exchange(validation_, {});
    for (const auto& [name, mean] : std::exchange(training_, {})) {
      figures[name] = mean.sum / static_cast<double>(mean.count);
    }
    // The trainer's own means also cover the steps before a resume.
    for (const auto& [name, mean] : epoch_means_) figures[name] = mean;
    const auto epoch_of = [&](int64_t step) { return (step + per_epoch - 1) / per_epoch; };
    const std::string epochs = std::to_string(epoch_of(plan_.total_steps()));
    PrintLine(fmt::format("epoch {:>{}}/{}  step {:>{}}  {}", epoch_of(step_), epochs.size(),
                          epochs, step_, std::to_string(plan_.total_steps()).size(),
                          FormatFigures(figures)));
  }
  epoch_means_.clear();
  if (!test_.empty()) PrintLine(FormatFigures(std::exchange(test_, {})));
}

void RunView::PrintLine(const std::string& line) {
  bar_.Clear();
  fmt::print(lines_, "{}\n", line);
}

}  // namespace reprise
