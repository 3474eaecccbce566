#include "server/runs/submit.h"

#include <fstream>

#include "common/os/clock.h"
#include "common/rpc/protocol.h"
#include "core/base/file.h"
#include "core/spec/resolve.h"
#include "server/runs/input_files.h"
#include "server/runs/labels.h"
#include "server/runs/transitions.h"
#include "server/store/event_table.h"
#include "server/store/setting_table.h"
#include "server/store/snapshot_table.h"

namespace reprise {
namespace {

// From here on the run holds each source's snapshot itself, whatever becomes of the source.
void HoldTransfers(Connection& db, v1::Run& run) {
  for (int i = 0; i < run.spec().model().transfer_size(); ++i) {
    v1::Transfer& transfer = *run.mutable_spec()->mutable_model()->mutable_transfer(i);
    if (!transfer.has_run()) continue;
    try {
      const int64_t source = FindRun(db, transfer.run());
      const SnapshotRecord snapshot = RunSnapshots(db, source).Find(transfer.checkpoint());
      transfer.set_run(std::to_string(source));
      AddRunInput(db, run.id(), TransferInput(i), snapshot.blob_id);
      AppendLog(db, run.id(),
                fmt::format("transfers layers from run {} at step {}", source, snapshot.step()));
    } catch (const Error& error) {
      if (error.code() != Code::kNotFound && error.code() != Code::kInvalidArgument) throw;
      throw Invalid("model.transfer: {}", error.what());
    }
  }
}

// From here on the run has its own copy of an exported model's file.
BlobHold StoreProgram(Store& store, const std::string& file) {
  if (!file.starts_with('/')) throw Invalid("model.exported: the path {} must be absolute", file);
  CheckReadable(file);
  BlobHold blob;
  std::ifstream input(file, std::ios::binary);
  std::string chunk(kPayloadBytes, '\0');
  while (input.read(chunk.data(), std::ssize(chunk)).gcount() > 0) {
    store.blobs().Append(blob, std::string_view(chunk).substr(0, input.gcount()));
  }
  if (!input.eof() || !blob) throw Invalid("model.exported: {} is empty or cannot be read", file);
  return blob;
}

// `prepare` completes the new run, and returns the reason that it is queued. A fork that names its
// `parent`'s exported model finds that in the parent's snapshot.
int64_t Enqueue(Store& store, const v1::JobSpec& spec, const std::string& request_id, int cores,
                const std::optional<std::string>& parent,
                absl::FunctionRef<std::string(Connection&, v1::Run&)> prepare) {
  // Before any check: a retry must succeed even where a file has since gone.
  const auto find_repeat = [&](Connection& db) { return FindRequest(db, request_id); };
  if (const auto id = store.Read(find_repeat)) return *id;

  RunRecord record{.queue_time_ms = NowMs()};
  v1::Run& run = record.run;
  *run.mutable_spec() = Resolve(spec, cores);
  RequireRunnable(run.spec(), cores);
  StampInputs(run);
  const auto is_inherited = [&](Connection& db) {
    return parent && LoadRun(db, FindRun(db, *parent)).run.spec().model().exported() ==
                         spec.model().exported();
  };
  const bool new_program = spec.model().has_exported() && !store.Read(is_inherited);
  const BlobHold program = new_program ? StoreProgram(store, spec.model().exported()) : nullptr;
  run.set_name(run.spec().name());
  run.set_experiment(run.spec().experiment());
  AddTags(run, run.spec().tags());
  run.set_create_time_ms(record.queue_time_ms);
  return store.Write(Commit::kDurable, [&](Connection& db) {
    if (const auto id = find_repeat(db)) return *id;
    run.set_id(InsertRun(db, request_id));
    HoldTransfers(db, run);
    if (program) AddRunInput(db, run.id(), kProgramInput, *program);
    Transition(db, record, v1::RUN_STATE_QUEUED, prepare(db, run));
    IndexSpec(db, run.id(), run.spec());
    IndexTags(db, run);
    IndexBest(db, run.id());
    return run.id();
  });
}

}  // namespace

void RequireRunnable(const v1::JobSpec& spec, int cores) {
  constexpr size_t kLargestSpec = 256 << 10;
  if (spec.ByteSizeLong() > kLargestSpec) {
    throw Invalid("the spec takes {} bytes; the limit is {}", spec.ByteSizeLong(), kLargestSpec);
  }
  if (spec.resources().threads() > cores) {
    throw Invalid("resources.threads: {} is more than the server's {} core{}",
                  spec.resources().threads(), cores, cores == 1 ? "" : "s");
  }
}

int64_t Submit(Store& store, const v1::SubmitRunRequest& request, int cores) {
  return Enqueue(store, request.spec(), request.request_id(), cores, std::nullopt,
                 [](Connection&, v1::Run&) { return "submitted"; });
}

int64_t Fork(Store& store, const v1::ForkRunRequest& request, int cores) {
  const auto inherit = [&](Connection& db, v1::Run& run) {
    const int64_t parent = FindRun(db, request.run());
    const RunSnapshots source(db, parent);
    const SnapshotRecord from =
        source.Find(request.checkpoint().empty() ? "latest" : request.checkpoint());
    run.mutable_parent()->set_run_id(parent);
    run.mutable_parent()->set_step(from.step());
    run.mutable_parent()->set_keep_state(request.keep_state());
    if (request.keep_state()) {
      if (LoadRun(db, parent).run.spec().model().exported() != run.spec().model().exported()) {
        throw Invalid("a fork that keeps its state cannot change model.exported");
      }
      const int64_t end = TotalSteps(run.spec().train(), from.info.summary().steps_per_epoch());
      if (end <= from.step()) {
        throw Invalid(
            "a fork that keeps its state starts at step {}, but this one ends at step {}; raise "
            "train.epochs or train.steps",
            from.step(), end);
      }
      RunSnapshots own(db, run.id());
      if (const auto best = source.ById(from.best_id); best && from.best_id != from.info.id()) {
        own.Add(0, best->info.summary(), best->blob_id);
      }
      own.Add(0, from.info.summary(), from.blob_id);
      run.set_step(from.step());
    } else {
      AddRunInput(db, run.id(), kParentInput, from.blob_id);
    }
    return fmt::format("forked from run {} at step {}", parent, from.step());
  };
  return Enqueue(store, request.spec(), request.request_id(), cores, request.run(), inherit);
}

}  // namespace reprise
