#include "server/worker/assignments.h"

#include <atomic>
#include <csignal>

#include "common/rpc/protocol.h"
#include "common/rpc/rung.h"
#include "common/text/printable.h"
#include "core/apply/apply.h"
#include "core/apply/dry_run.h"
#include "core/base/error.h"
#include "core/data/infer/infer.h"
#include "core/train/generate.h"
#include "core/train/trainer.h"

namespace reprise {
namespace {

using worker::v1::ReportWorkRequest;

std::atomic<bool> stop_requested = false;

class Reporter : public Observer {
 public:
  Reporter(const worker::v1::Assignment& assignment, Outbox& outbox)
      : assignment_(assignment), outbox_(outbox) {}

  void OnStart(const v1::TrainingPlan& plan) override {
    // Until now there was nothing to save, so SIGTERM simply ended the process.
    std::signal(SIGTERM, [](int) { stop_requested = true; });
    pause_step_ = PauseStep(assignment_.training().pause(), assignment_.spec().train(),
                            plan.steps_per_epoch());
    ReportWorkRequest report;
    *report.mutable_started() = plan;
    outbox_.Add(std::move(report));
  }

  void OnMetric(std::string_view name, int64_t step, double value) override {
    step_ = step;
    outbox_.AddPoint(name, step, value);
  }

  void OnLog(std::string_view line) override {
    ReportWorkRequest report;
    report.set_log(Shortened(PrintableLines(line), kPayloadBytes));
    outbox_.Add(std::move(report));
  }

  void OnReport(int64_t step, std::string_view text) override {
    ReportWorkRequest report;
    report.mutable_report()->set_step(step);
    report.mutable_report()->set_text(Shortened(text, kPayloadBytes));
    outbox_.Add(std::move(report));
  }

  void OnSnapshots(std::vector<Snapshot> snapshots) override { outbox_.Add(std::move(snapshots)); }

  bool StopRequested() override {
    return step_ == pause_step_ || stop_requested.load(std::memory_order_relaxed);
  }

 private:
  const worker::v1::Assignment& assignment_;
  Outbox& outbox_;
  std::optional<int64_t> pause_step_;
  int64_t step_ = 0;
};

Job JobOf(FetchedWork& work) {
  const worker::v1::Training& training = work.assignment.training();
  Job job{.spec = work.assignment.spec(),
          .best = std::move(work.inputs[kBestInput]),
          .resume_is_inherited = training.resume_is_inherited(),
          .extensions = training.extensions(),
          .parent = std::move(work.inputs[kParentInput]),
          .program = std::move(work.inputs[kProgramInput])};
  if (training.has_resume()) {
    job.resume = Snapshot{training.resume(), std::move(work.inputs[kSnapshotInput])};
  }
  for (int i = 0; i < job.spec.model().transfer_size(); ++i) {
    job.transfers.push_back(std::move(work.inputs[TransferInput(i)]));
  }
  return job;
}

Outcome RunTraining(FetchedWork& work, Outbox& outbox) {
  Reporter reporter(work.assignment, outbox);
  return Train(JobOf(work), reporter);
}

void AddOutput(Outbox& outbox, std::string_view bytes) {
  for (size_t start = 0; start < bytes.size(); start += kPayloadBytes) {
    ReportWorkRequest report;
    report.set_output(bytes.substr(start, kPayloadBytes));
    outbox.Add(std::move(report));
  }
}

void RunGeneration(FetchedWork& work, Outbox& outbox) {
  const worker::v1::Generation& task = work.assignment.generation();
  AddOutput(outbox, Generate(work.assignment.spec(), work.inputs[kSnapshotInput],
                             {.prompt = task.prompt(),
                              .length = task.length(),
                              .temperature = task.temperature(),
                              .seed = task.seed()}));
}

void RunPrediction(FetchedWork& work, Outbox& outbox) {
  Predict(work.assignment.spec(), work.inputs[kSnapshotInput], [&](const v1::Predictions& part) {
    if (part.ByteSizeLong() > kPayloadBytes)
      throw Invalid("one row's prediction is over the limit of 1 MB");
    AddOutput(outbox, part.SerializeAsString());
  });
}

}  // namespace

worker::v1::Ending Perform(FetchedWork work, Outbox& outbox) {
  Outcome outcome{.finished = true};
  const v1::JobSpec& spec = work.assignment.spec();
  switch (work.assignment.kind_case()) {
    case worker::v1::Assignment::kTraining:
      outcome = RunTraining(work, outbox);
      break;
    case worker::v1::Assignment::kGeneration:
      RunGeneration(work, outbox);
      break;
    case worker::v1::Assignment::kInference:
      AddOutput(outbox, InferSpec(spec, work.assignment.inference().target(),
                                  work.assignment.inference().task()));
      break;
    case worker::v1::Assignment::kDryRun:
      AddOutput(outbox, DryRun(JobOf(work)).SerializeAsString());
      break;
    case worker::v1::Assignment::kPrediction:
      RunPrediction(work, outbox);
      break;
    case worker::v1::Assignment::kEvaluation:
      AddOutput(outbox, EvaluateSnapshot(spec, work.inputs[kSnapshotInput]).SerializeAsString());
      break;
    case worker::v1::Assignment::KIND_NOT_SET:
      throw Error(Code::kUnimplemented, "this worker is older than its server");
  }
  worker::v1::Ending ending;
  ending.set_finished(outcome.finished);
  ending.set_message(outcome.reason);
  return ending;
}

}  // namespace reprise
