#include "server/runs/resume.h"

#include "common/os/clock.h"
#include "core/spec/resolve.h"
#include "server/runs/describe.h"
#include "server/runs/held_snapshot.h"
#include "server/runs/input_files.h"
#include "server/runs/placement.h"
#include "server/runs/transitions.h"
#include "server/store/event_table.h"
#include "server/store/setting_table.h"

namespace reprise {
namespace {

[[noreturn]] void RefuseFinished(const v1::Run& run, const v1::SnapshotSummary& last) {
  v1::JobSpec longer = run.spec();
  v1::TrainSpec& train = *longer.mutable_train();
  const bool by_steps = train.has_steps();
  const int64_t end = 2 * (by_steps ? train.steps() : train.epochs());
  by_steps ? train.set_steps(end) : train.set_epochs(end);
  std::string advice =
      fmt::format("to extend it, give a later end, as in `reprise resume {} train.{}={}`", run.id(),
                  by_steps ? "steps" : "epochs", end);
  try {
    ResolveResume(run.spec(), longer, last, std::to_string(run.id()));
  } catch (const Error& refusal) {
    if (refusal.code() == Code::kFailedPrecondition) advice = refusal.what();
  }
  throw Error(Code::kFailedPrecondition, "run {} has finished; {}", run.id(), advice);
}

// Whether the run finished at this snapshot and now goes on. Throws where there is nothing to do.
bool Extends(const SnapshotRecord& from, const v1::Run& run, const v1::JobSpec& spec) {
  const v1::SnapshotSummary& summary = from.info.summary();
  const auto ends_here = [&](const v1::JobSpec& job) {
    return TotalSteps(job.train(), summary.steps_per_epoch()) <= summary.step();
  };
  if (!ends_here(spec)) return from.final || ends_here(run.spec());
  if (from.info.latest() && run.state() == v1::RUN_STATE_SUCCEEDED) {
    RefuseFinished(run, summary);
  }
  return false;
}

// Going back destroys nothing.
void PinWhatIsLeftBehind(Connection& db, int64_t run_id, int64_t chosen_id) {
  RunSnapshots snapshots(db, run_id);
  const auto latest = snapshots.Latest();
  if (!latest || latest->info.id() == chosen_id) return;
  snapshots.Pin(latest->info.id());
  snapshots.Pin(latest->best_id);
}

}  // namespace

v1::ResumeRunResponse Resume(Store& store, const v1::ResumeRunRequest& request,
                             const Capacity& capacity) {
  v1::ResumeRunResponse response;
  RunRecord record = store.Read([&](Connection& db) {
    RunRecord found = LoadRun(db, FindRun(db, request.run()));
    RequireTrainedHere(found.run, "resumed");
    RequireAtRest(found.run, "resumed");
    const int64_t id = found.run.id();
    found.resume_from = request.checkpoint().empty()
                            ? 0
                            : RunSnapshots(db, id).Find(request.checkpoint()).info.id();
    response.set_cursor(JournalLength(db, id));
    return found;
  });
  v1::Run& run = record.run;

  // The checks read snapshots and data files, so they hold no transaction.
  const ResumePoint point = FindResumePoint(store, run.id(), record.resume_from);
  if (point.snapshot) *response.mutable_snapshot() = point.snapshot->info;
  response.mutable_damaged_steps()->Add(point.damaged_steps.begin(), point.damaged_steps.end());
  v1::JobSpec spec = ResolveResume(run.spec(), request.has_spec() ? request.spec() : run.spec(),
                                   response.snapshot().summary(), std::to_string(run.id()));
  RequireRunnable(spec, capacity);
  const bool extends = point.snapshot && Extends(*point.snapshot, run, spec);
  if (extends) run.set_extensions(run.extensions() + 1);
  *run.mutable_spec() = std::move(spec);
  if (response.snapshot().attempt() != 0) {
    RestampSameData(run);
  } else {
    StampInputs(run);
  }

  if (run.has_trial()) {
    // Whoever resumes one trial wants to see it end.
    run.mutable_trial()->clear_rung();
    run.mutable_trial()->clear_paused();
  }
  record.queue_time_ms = NowMs();
  record.failures = 0;
  record.furthest_step = response.snapshot().summary().step();
  store.Write(Commit::kDurable, [&](Connection& db) {
    if (JournalLength(db, run.id()) != response.cursor()) {
      RequireAtRest(LoadRun(db, run.id()).run, "resumed");
      throw Error(Code::kAborted, "run {} changed meanwhile; try again", run.id());
    }
    if (record.resume_from != 0) PinWhatIsLeftBehind(db, run.id(), record.resume_from);
    ApplyPlacement(db, run, request.placement(), request.forget_after());
    Transition(db, record, v1::RUN_STATE_QUEUED, extends ? "extended" : "resumed");
    IndexSpec(db, run.id(), run.spec());
    *response.mutable_run() = Describe(db, run.id());
  });
  return response;
}

}  // namespace reprise
