#include "server/runs/sources.h"

#include <algorithm>
#include <set>

#include "common/rpc/protocol.h"
#include "core/spec/resolve.h"
#include "server/store/event_table.h"
#include "server/store/snapshot_table.h"

namespace reprise {
namespace {

void InTransfer(absl::FunctionRef<void()> body) {
  try {
    body();
  } catch (const Error& error) {
    if (error.code() != Code::kNotFound && error.code() != Code::kInvalidArgument) throw;
    throw Invalid("model.transfer: {}", error.what());
  }
}

void TakeTransfers(Connection& db, v1::Run& run, int64_t source_id) {
  for (int i = 0; i < run.spec().model().transfer_size(); ++i) {
    const v1::Transfer& transfer = run.spec().model().transfer(i);
    if (transfer.run() != std::to_string(source_id)) continue;
    const SnapshotRecord snapshot = RunSnapshots(db, source_id).Find(transfer.checkpoint());
    AddRunInput(db, run.id(), TransferInput(i), snapshot.blob_id);
    AppendLog(db, run.id(),
              fmt::format("transfers layers from run {} at step {}", source_id, snapshot.step()));
  }
}

void TakeParent(Connection& db, v1::Run& run) {
  v1::Parent& parent = *run.mutable_parent();
  const RunSnapshots source(db, parent.run_id());
  const SnapshotRecord from = source.Find(parent.checkpoint());
  if (parent.keep_state()) {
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
    IndexBest(db, run.id());
  } else {
    AddRunInput(db, run.id(), kParentInput, from.blob_id);
  }
  parent.set_step(from.step());
}

void TakeSource(Connection& db, v1::Run& run, int64_t source_id) {
  InTransfer([&] { TakeTransfers(db, run, source_id); });
  if (run.parent().run_id() == source_id) TakeParent(db, run);
}

}  // namespace

void TakeSources(Connection& db, v1::Run& run) {
  std::set<int64_t> sources;
  if (run.has_parent()) sources.insert(run.parent().run_id());
  for (v1::Transfer& transfer : *run.mutable_spec()->mutable_model()->mutable_transfer()) {
    if (!transfer.has_run()) continue;
    InTransfer([&] {
      transfer.set_run(std::to_string(*sources.insert(FindRun(db, transfer.run())).first));
    });
  }
  for (const int64_t source : sources) {
    if (std::ranges::count(run.after(), source) > 0) {
      run.add_pending_sources(source);
    } else {
      TakeSource(db, run, source);
    }
  }
}

void TakePendingSource(Connection& db, v1::Run& run, int64_t source_id) {
  const auto pending = std::ranges::find(run.pending_sources(), source_id);
  if (pending == run.pending_sources().end()) return;
  TakeSource(db, run, source_id);
  run.mutable_pending_sources()->erase(pending);
}

}  // namespace reprise
