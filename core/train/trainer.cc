#include "core/train/trainer.h"

#include "core/data/fingerprint.h"
#include "core/kernels/cpu.h"
#include "core/train/loop.h"
#include "core/train/origins.h"
#include "core/train/runtime.h"

namespace reprise {
namespace {

// All that a validation figure depends on, beside the weights.
std::string Yardstick(const v1::JobSpec& spec, const Fingerprints& files) {
  v1::JobSpec basis;
  v1::DataSpec& data = *basis.mutable_data() = spec.data();
  data.clear_train();
  data.clear_validation();
  data.clear_test();
  for (const v1::FileFingerprint& file : files) data.add_train(file.hash());
  for (const v1::Head& head : spec.model().heads())
    (*basis.mutable_model()->add_heads() = head).clear_layers();
  return basis.SerializeAsString();
}

// Brings a restored or fresh progress up to date with this start. Returns the best snapshot.
std::string Reconcile(const Job& job, const Fingerprints& files, v1::Progress& progress,
                      const Notes& notes) {
  if (progress.has_finish_reason() &&
      (job.resume_is_inherited || job.extensions > progress.extensions())) {
    progress.clear_finish_reason();
    progress.set_stale_evaluations(0);
  }
  progress.set_extensions(job.extensions);
  *progress.mutable_files() = files;
  for (v1::FileFingerprint& file : *progress.mutable_files()) file.clear_path();

  const std::string yardstick = Yardstick(job.spec, files);
  const bool comparable =
      !job.resume_is_inherited ||
      (progress.monitor() == job.spec.train().monitor() && progress.yardstick() == yardstick);
  progress.set_monitor(job.spec.train().monitor());
  progress.set_yardstick(yardstick);
  if (!job.resume || progress.best_step() == 0) return "";
  const std::string& best = progress.best_step() == progress.step() ? job.resume->bytes : job.best;
  if (comparable && !best.empty()) return best;
  notes(fmt::format("the best snapshot, of step {}, {}; the next evaluation is the new best",
                    progress.best_step(),
                    comparable ? "is lost" : "was judged on other data or by another metric"));
  progress.clear_best_step();
  progress.set_stale_evaluations(0);
  return "";
}

Outcome TrainOn(at::Device device, const Job& job, Observer& observer) {
  const v1::JobSpec& spec = job.spec;
  const Notes notes = [&](std::string_view line) { observer.OnLog(line); };
  if (kernels::UsesBf16() && !kernels::HasBf16Instructions()) {
    notes("this processor only imitates bf16, which is slower than fp32");
  }
  Fingerprints files;
  std::optional<SnapshotContents> resumed;
  std::optional<Origins> origins;
  if (job.resume) {
    resumed = ParseSnapshot(job.resume->bytes);
    files = FingerprintData(spec.data());
    if (!job.resume_is_inherited) CheckSameData(files, resumed->progress.files());
    if (!IsSameData(files, resumed->progress.files())) resumed->preprocessing.clear_strata();
  } else {
    origins.emplace(job);
  }

  const Dataset data =
      LoadDataset(spec, resumed ? resumed->preprocessing : origins->Preprocessing(), notes);
  // Only now, so that data too large to load is refused without being read through.
  if (!resumed) files = FingerprintData(spec.data());
  AddImages(data.images_hash, files);
  if (resumed && !job.resume_is_inherited) CheckSameData(files, resumed->progress.files());
  TrainingState state(spec, data.preprocessing, device, notes);
  if (resumed) state.Restore(*resumed, job.resume_is_inherited);
  if (origins) origins->LoadInto(state.model, notes);
  origins.reset();
  state.model.Initialize(spec.seed());

  observer.OnBuilt(data.preprocessing, state.model.outline());

  std::string best = Reconcile(job, files, state.progress, notes);
  TrainingLoop loop(spec, data, state, observer, std::move(best),
                    job.resume ? job.resume->summary.clock() : v1::TrainingClock());
  v1::TrainingPlan plan;
  plan.set_start_step(state.progress.step());
  plan.set_total_steps(loop.total_steps());
  plan.set_steps_per_epoch(loop.steps_per_epoch());
  plan.set_parameter_count(state.model.CountWeights());
  plan.set_train_rows(std::ssize(data.rows(Split::kTrain)));
  plan.set_validation_rows(std::ssize(data.rows(Split::kValidation)));
  plan.set_test_rows(std::ssize(data.rows(Split::kTest)));
  *plan.mutable_files() = files;
  plan.set_platform(DescribePlatform(spec, device));
  observer.OnStart(plan);
  return loop.Run();
}

}  // namespace

Outcome Train(const Job& job, Observer& observer) {
  Outcome outcome;
  WithRuntime(job.spec, [&](at::Device device) { outcome = TrainOn(device, job, observer); });
  return outcome;
}

}  // namespace reprise
