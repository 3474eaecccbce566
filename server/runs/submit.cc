#include "server/runs/submit.h"

#include <fmt/ranges.h>

#include <fstream>

#include "common/os/clock.h"
#include "common/rpc/protocol.h"
#include "core/base/file.h"
#include "server/runs/input_files.h"
#include "server/runs/labels.h"
#include "server/runs/placement.h"
#include "server/runs/sources.h"
#include "server/runs/transitions.h"
#include "server/store/setting_table.h"
#include "server/store/snapshot_table.h"

namespace reprise {
namespace {

std::string Origin(const v1::Run& run) {
  std::string origin = "submitted";
  if (run.has_trial()) {
    origin = fmt::format("trial {} of sweep {}", run.trial().number(), run.trial().sweep_id());
  }
  if (run.has_parent()) origin = fmt::format("forked from run {}", run.parent().run_id());
  if (run.parent().has_step()) origin += fmt::format(" at step {}", run.parent().step());
  if (run.after().empty()) return origin;
  return fmt::format("{}, to start after run {}", origin, fmt::join(run.after(), " and "));
}

// `complete` finishes the draft, and says whether it needs its own copy of an exported model.
template <class Request>
int64_t QueueOnce(Store& store, const Request& request, const Capacity& capacity,
                  absl::FunctionRef<bool(v1::Run&)> complete) {
  // Before any check: a retry must succeed even where a file has since gone.
  const auto find_repeat = [&](Connection& db) { return FindRequest(db, request.request_id()); };
  if (const auto id = store.Read(find_repeat)) return *id;
  RunRecord record = DraftRun(request.spec(), capacity);
  const BlobHold program = complete(record.run) ? StoreProgram(store, request.spec()) : nullptr;
  return store.Write(Commit::kDurable, [&](Connection& db) {
    if (const auto id = find_repeat(db)) return *id;
    Enqueue(db, record, request.request_id(), request.placement(), program);
    return record.run.id();
  });
}

}  // namespace

RunRecord DraftRun(const v1::JobSpec& spec, const Capacity& capacity) {
  RunRecord record{.queue_time_ms = NowMs()};
  v1::Run& run = record.run;
  *run.mutable_spec() = ResolveFor(spec, capacity);
  StampInputs(run);
  run.set_name(run.spec().name());
  run.set_experiment(run.spec().experiment());
  AddTags(run, run.spec().tags());
  run.set_create_time_ms(record.queue_time_ms);
  return record;
}

BlobHold StoreProgram(Store& store, const v1::JobSpec& spec) {
  if (!spec.model().has_exported()) return nullptr;
  const std::string& file = spec.model().exported();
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

void Enqueue(Connection& db, RunRecord& draft, const std::string& request_id,
             const v1::Placement& placement, const BlobHold& program) {
  v1::Run& run = draft.run;
  run.set_id(InsertRun(db, request_id));
  ApplyPlacement(db, run, placement);
  TakeSources(db, run);
  if (program) AddRunInput(db, run.id(), kProgramInput, *program);
  Transition(db, draft, v1::RUN_STATE_QUEUED, Origin(run));
  IndexSpec(db, run.id(), run.spec());
  IndexTags(db, run);
}

int64_t Submit(Store& store, const v1::SubmitRunRequest& request, const Capacity& capacity) {
  return QueueOnce(store, request, capacity, [](v1::Run&) { return true; });
}

int64_t Fork(Store& store, const v1::ForkRunRequest& request, const Capacity& capacity) {
  return QueueOnce(store, request, capacity, [&](v1::Run& run) {
    const v1::Run parent =
        store.Read([&](Connection& db) { return LoadRun(db, FindRun(db, request.run())).run; });
    run.mutable_parent()->set_run_id(parent.id());
    run.mutable_parent()->set_keep_state(request.keep_state());
    run.mutable_parent()->set_checkpoint(request.checkpoint().empty() ? "latest"
                                                                      : request.checkpoint());
    // A fork that names its parent's exported model finds that in the parent's snapshot.
    const bool new_program = parent.spec().model().exported() != run.spec().model().exported();
    if (new_program && request.keep_state()) {
      throw Invalid("a fork that keeps its state cannot change model.exported");
    }
    return new_program;
  });
}

}  // namespace reprise
