#include "server/runs/tasks.h"

#include <cmath>

#include "common/rpc/protocol.h"
#include "core/spec/files.h"
#include "core/spec/resolve.h"
#include "server/runs/held_snapshot.h"
#include "server/store/run_table.h"

namespace reprise {
namespace {

// The start of a task that uses a trained model.
Work WorkOnSnapshot(Store& store, const std::string& run, const std::string& checkpoint) {
  const v1::Run found =
      store.Read([&](Connection& db) { return LoadRun(db, FindRun(db, run)).run; });
  Work work;
  *work.assignment.mutable_spec() = found.spec();
  work.inputs[kSnapshotInput] = HoldSnapshot(store, found.id(), checkpoint).blob;
  return work;
}

}  // namespace

Work WorkOnFiles(Store& store, const v1::ModelAndFiles& subject) {
  if (subject.files().empty()) throw Invalid("name at least one file");
  Work work = WorkOnSnapshot(store, subject.run(), subject.checkpoint());
  v1::JobSpec& spec = *work.assignment.mutable_spec();
  v1::DataSpec data = subject.has_data() ? subject.data() : spec.data();
  *data.mutable_test() = subject.files();
  spec = ResolveForFiles(spec, std::move(data));
  CheckInputFiles(spec);
  return work;
}

Work GenerationWork(Store& store, const v1::GenerateTextRequest& request) {
  constexpr int64_t kLongest = 500'000;
  if (request.length() < 1 || request.length() > kLongest) {
    throw Invalid("the length must be from 1 to {}", kLongest);
  }
  if (!std::isfinite(request.temperature()) || request.temperature() < 0) {
    throw Invalid("the temperature must be 0 or more");
  }
  Work work = WorkOnSnapshot(store, request.run(), request.checkpoint());
  worker::v1::Generation& generation = *work.assignment.mutable_generation();
  generation.set_prompt(request.prompt());
  generation.set_length(request.length());
  generation.set_temperature(request.temperature());
  generation.set_seed(request.seed());
  return work;
}

Work InferenceWork(const v1::InferSpecRequest& request) {
  if (!request.has_target()) throw Invalid("name the column to predict");
  if (!v1::Head::Task_IsValid(request.task())) throw Invalid("the task is unknown");
  Work work;
  v1::JobSpec& known = *work.assignment.mutable_spec();
  CheckData(*known.mutable_data() = request.data());
  CheckInputFiles(known);
  if (request.has_exported()) known.mutable_model()->set_exported(request.exported());
  work.assignment.mutable_inference()->set_target(request.target());
  work.assignment.mutable_inference()->set_task(request.task());
  return work;
}

Work DryRunWork(Store& store, const v1::DryRunRequest& request, const Capacity& capacity) {
  Work work;
  const v1::JobSpec& spec = *work.assignment.mutable_spec() = ResolveFor(request.spec(), capacity);
  CheckInputFiles(spec);
  work.assignment.mutable_dry_run();
  for (int i = 0; i < spec.model().transfer_size(); ++i) {
    const v1::Transfer& transfer = spec.model().transfer(i);
    if (!transfer.has_run()) continue;
    work.inputs[TransferInput(i)] =
        WorkOnSnapshot(store, transfer.run(), transfer.checkpoint()).inputs.at(kSnapshotInput);
  }
  return work;
}

}  // namespace reprise
