#include "core/train/loop.h"

#include <cmath>

#include "core/spec/resolve.h"
#include "core/train/evaluation.h"
#include "core/train/sampler.h"
#include "core/train/stopping.h"
#include "core/train/tensor_io.h"

namespace reprise {

TrainingLoop::TrainingLoop(const v1::JobSpec& spec, const Dataset& data, TrainingState& state,
                           Observer& observer, std::string best, const v1::TrainingClock& clock)
    : spec_(spec),
      data_(data),
      state_(state),
      observer_(observer),
      stepper_(spec, data, state, observer),
      clock_(clock),
      total_steps_(TotalSteps(spec.train(), stepper_.steps_per_epoch())),
      best_{.bytes = std::move(best)},
      stored_at_seconds_(clock.seconds()) {}

Outcome TrainingLoop::Run() {
  const v1::Progress& progress = state_.progress;
  if (progress.has_finish_reason()) return {true, progress.finish_reason()};
  if (progress.step() >= total_steps_) {
    throw Invalid(
        "the run starts at step {} but is to end at step {}; raise train.epochs or train.steps",
        progress.step(), total_steps_);
  }
  try {
    while (Advance()) {
    }
  } catch (...) {
    if (!best_is_stored_) observer_.OnSnapshots({std::move(best_)});
    throw;
  }
  return {progress.has_finish_reason(), progress.finish_reason()};
}

bool TrainingLoop::Advance() {
  const v1::TrainSpec& train = spec_.train();
  const double loss = stepper_.Step();
  if (!std::isfinite(loss))
    throw Diverged(fmt::format("the loss is {}", std::isnan(loss) ? "NaN" : "infinite"));
  const int64_t step = state_.progress.step();
  const double seconds = clock_.Tick();
  const bool epoch_ends = step % steps_per_epoch() == 0;
  if (epoch_ends) stepper_.EndEpoch();

  std::string reason;
  if (train.has_max_seconds() && seconds >= train.max_seconds()) {
    reason = fmt::format("reached its time limit of {} s", train.max_seconds());
  }
  if (step == total_steps_) reason = "reached its last step";
  const bool due = train.has_evaluate_every() ? step % train.evaluate_every() == 0 : epoch_ends;
  if ((due || !reason.empty()) && !data_.rows(Split::kValidation).empty()) {
    if (std::string verdict = Validate(); !verdict.empty()) reason = std::move(verdict);
    // An evaluation made only because the run ends must not bend the rates of an extension.
    if (due) stepper_.AfterEvaluation();
  }
  if (due && reason.empty() && train.test_each_evaluation()) Test(state_.model);
  const bool samples_due =
      epoch_ends && step / steps_per_epoch() % train.samples().every_epochs() == 0;
  if (train.has_samples() && (samples_due || !reason.empty())) ReportSamples();
  if (epoch_ends) clock_.EndEpoch(step == steps_per_epoch(), step, observer_);
  if (!reason.empty()) Finish(reason);

  if (state_.progress.best_step() == step) {
    best_ = Capture();
    best_is_stored_ = false;
  }
  const bool ends = !reason.empty() || observer_.StopRequested();
  const v1::CheckpointSpec& checkpoint = spec_.checkpoint();
  if (ends || seconds - stored_at_seconds_ >= checkpoint.every_seconds() ||
      (checkpoint.has_every_steps() && step % checkpoint.every_steps() == 0)) {
    Store();
  }
  return !ends;
}

std::string TrainingLoop::Validate() {
  v1::Progress& progress = state_.progress;
  progress.clear_figures();
  for (const v1::Figure& figure :
       Evaluate(spec_, state_.model, data_, data_.rows(Split::kValidation), "val")) {
    observer_.OnMetric(figure.name(), progress.step(), figure.value());
    *progress.add_figures() = figure;
  }
  return JudgeEvaluation(spec_.train(), progress);
}

void TrainingLoop::Test(const Model& model) {
  if (data_.rows(Split::kTest).empty()) return;
  for (const v1::Figure& figure : Evaluate(spec_, model, data_, data_.rows(Split::kTest), "test")) {
    observer_.OnMetric(figure.name(), state_.progress.step(), figure.value());
  }
}

void TrainingLoop::Finish(const std::string& reason) {
  v1::Progress& progress = state_.progress;
  progress.set_finish_reason(reason);
  clock_.EndRun(progress.step(), observer_);
  if (progress.best_step() == 0 || progress.best_step() == progress.step())
    return Test(state_.model);
  if (data_.rows(Split::kTest).empty()) return;
  Test(TrainedModel(spec_.model(), ParseSnapshot(best_.bytes), data_.preprocessing,
                    state_.model.device()));
}

void TrainingLoop::ReportSamples() {
  const v1::Progress& progress = state_.progress;
  const v1::Samples& samples = spec_.train().samples();
  std::string report = fmt::format("epoch {}", progress.step() / steps_per_epoch());
  if (!progress.figures().empty() &&
      spec_.model().heads(0).loss() == v1::Head::LOSS_CROSS_ENTROPY) {
    const double loss = progress.figures(0).value() / spec_.model().heads(0).weight();
    report += fmt::format(", validation perplexity {:.3f}", std::exp(loss));
  }
  const Sampler sampler(spec_, state_.model, data_.preprocessing);
  for (const double temperature : samples.temperatures()) {
    const uint64_t seed = Random(spec_.seed(), "samples", progress.step()).Next();
    report += temperature > 0 ? fmt::format("\n\n--- temperature {} ---\n", temperature)
                              : "\n\n--- argmax ---\n";
    report += sampler.Continue({samples.prompt(), samples.length(), temperature, seed});
  }
  observer_.OnReport(progress.step(), report);
}

Snapshot TrainingLoop::Capture() {
  if (!state_.WeightsAreFinite()) throw Diverged("the weights are no longer finite");
  const v1::Progress& progress = state_.progress;
  Snapshot snapshot{.bytes = state_.Capture(data_.preprocessing)};
  v1::SnapshotSummary& summary = snapshot.summary;
  summary.set_step(progress.step());
  summary.set_epoch(progress.step() / steps_per_epoch());
  summary.set_steps_per_epoch(steps_per_epoch());
  if (progress.best_step() > 0) summary.set_best_step(progress.best_step());
  for (const v1::Figure& figure : progress.figures())
    (*summary.mutable_metrics())[figure.name()] = figure.value();
  *summary.mutable_clock() = clock_.reading();
  return snapshot;
}

void TrainingLoop::Store() {
  std::vector<Snapshot> snapshots;
  if (!best_is_stored_) snapshots.push_back(best_);
  if (state_.progress.best_step() != state_.progress.step()) snapshots.push_back(Capture());
  best_is_stored_ = true;
  observer_.OnSnapshots(std::move(snapshots));
  stored_at_seconds_ = clock_.Tick();
}

Error TrainingLoop::Diverged(std::string_view what) const {
  return {Code::kFailedPrecondition,
          "{} at step {}. Try a lower optimizer.lr than {}, or set optimizer.clip_norm", what,
          state_.progress.step(), spec_.optimizer().lr()};
}

}  // namespace reprise
