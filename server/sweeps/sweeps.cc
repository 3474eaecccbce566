#include "server/sweeps/sweeps.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/os/clock.h"
#include "common/text/printable.h"
#include "common/text/run_state.h"
#include "core/spec/metric_names.h"
#include "server/runs/attempts.h"
#include "server/runs/control.h"
#include "server/runs/placement.h"
#include "server/runs/submit.h"
#include "server/runs/transitions.h"
#include "server/store/snapshot_table.h"
#include "server/store/sweep_table.h"
#include "server/sweeps/asha.h"
#include "server/sweeps/expand.h"
#include "server/sweeps/leaderboard.h"

namespace reprise {
namespace {

// All of a sweep's trials share one queue time, so a promoted one goes before those not yet begun.
void Requeue(Connection& db, const SweepRecord& sweep, RunRecord& trial, std::string_view reason) {
  trial.queue_time_ms = sweep.queue_time_ms;
  trial.failures = 0;
  ApplyPlacement(db, trial.run, {});
  Transition(db, trial, v1::RUN_STATE_QUEUED, reason);
}

void Promote(Connection& db, const SweepRecord& record, const std::vector<v1::Trial>& trials) {
  if (record.stopped) return;
  const v1::Asha& asha = record.sweep.plan().asha();
  for (const int64_t run_id : Promotions(record.sweep, trials)) {
    RunRecord promoted = LoadRun(db, run_id);
    v1::Membership& membership = *promoted.run.mutable_trial();
    const int64_t from = membership.rung().number();
    membership.clear_paused();
    membership.clear_rung();
    if (from < asha.rungs()) *membership.mutable_rung() = RungOf(asha, from + 1);
    Requeue(db, record, promoted, fmt::format("promoted from rung {}", from));
  }
}

void ResumeTrial(Connection& db, const SweepRecord& sweep, int64_t run_id) {
  RunRecord record = LoadRun(db, run_id);
  const std::optional<SnapshotRecord> latest = RunSnapshots(db, run_id).Latest();
  if (!latest || !IsAtRung(record.run, latest->step())) {
    return Requeue(db, sweep, record, "resumed with its sweep");
  }
  // It was stopped just as it reached its rung.
  record.run.mutable_trial()->set_paused(true);
  SaveRun(db, record);
  SettleTrial(db, run_id);
}

void SetDeleted(Store& store, int64_t sweep_id, bool deleted) {
  const std::vector<int64_t> ids = store.Read([&](Connection& db) {
    const v1::RunState state = DescribeSweep(db, sweep_id).state();
    if (!deleted || AtRest(state)) return TrialRuns(db, sweep_id);
    throw Error(Code::kFailedPrecondition,
                "sweep {0} is {1}, so it cannot be deleted; `reprise sweep stop {0}` stops it",
                sweep_id, StateName(state));
  });
  store.WriteInTurns(Commit::kDurable, ids, [&](Connection& db, int64_t run_id) {
    RunRecord record = LoadRun(db, run_id);
    if (record.run.has_delete_time_ms() == deleted) return;
    deleted ? MarkDeleted(db, record) : MarkRestored(db, record);
  });
}

}  // namespace

int64_t CreateSweep(Store& store, const v1::CreateSweepRequest& request, const Capacity& capacity) {
  const auto find_repeat = [&](Connection& db) {
    return FindSweepRequest(db, request.request_id());
  };
  if (const auto id = store.Read(find_repeat)) return *id;
  Expansion expansion = Expand(request.plan(), capacity);
  std::map<std::string, BlobHold> programs;
  for (const RunRecord& draft : expansion.drafts) {
    BlobHold& program = programs[draft.run.spec().model().exported()];
    if (!program) program = StoreProgram(store, draft.run.spec());
  }

  SweepRecord record{.queue_time_ms = NowMs()};
  v1::Sweep& sweep = record.sweep;
  const v1::SweepPlan& plan = *sweep.mutable_plan() = expansion.plan;
  sweep.set_name(Shortened(plan.spec().name(), 250));
  sweep.set_higher_is_better(HigherIsBetter(plan.metric()));
  sweep.set_create_time_ms(record.queue_time_ms);
  return store.Write(Commit::kDurable, [&](Connection& db) {
    if (const auto id = find_repeat(db)) return *id;
    InsertSweep(db, record, request.request_id());
    for (v1::Trial& trial : expansion.trials) {
      RunRecord& draft = expansion.drafts[trial.number() - 1];
      draft.queue_time_ms = record.queue_time_ms;
      v1::Membership& membership = *draft.run.mutable_trial();
      membership.set_sweep_id(sweep.id());
      membership.set_number(trial.number());
      if (plan.has_asha()) *membership.mutable_rung() = RungOf(plan.asha(), 1);
      Enqueue(db, draft, "", request.placement(), programs[draft.run.spec().model().exported()]);
      trial.set_run_id(draft.run.id());
      SaveTrial(db, sweep.id(), trial);
    }
    return sweep.id();
  });
}

std::vector<int64_t> StopSweep(Store& store, int64_t sweep_id) {
  return store.Write(Commit::kDurable, [&](Connection& db) {
    SweepRecord record = LoadSweep(db, sweep_id);
    std::vector<int64_t> stopping;
    for (const v1::Trial& trial : LoadTrials(db, sweep_id)) {
      if (AtRest(trial.state())) continue;
      record.stopped = true;
      RunRecord run = LoadRun(db, trial.run_id());
      RequestStop(db, run);
      if (run.run.state() == v1::RUN_STATE_STOPPING) stopping.push_back(trial.run_id());
    }
    SaveSweep(db, record);
    return stopping;
  });
}

void ResumeSweep(Store& store, int64_t sweep_id) {
  store.Write(Commit::kDurable, [&](Connection& db) {
    const v1::Sweep now = DescribeSweep(db, sweep_id);
    SweepRecord record = LoadSweep(db, sweep_id);
    if (now.state() == v1::RUN_STATE_STOPPING || (!record.stopped && now.counts().stopped() == 0)) {
      throw Error(
          Code::kFailedPrecondition, "sweep {} {}, so it cannot be resumed", sweep_id,
          AtRest(now.state()) ? "has no trial that was stopped" : "is " + StateName(now.state()));
    }
    // No trial is promoted until all are back.
    record.stopped = true;
    if (AtRest(now.state())) record.queue_time_ms = NowMs();
    SaveSweep(db, record);
    for (const v1::Trial& trial : LoadTrials(db, sweep_id)) {
      if (trial.state() == v1::RUN_STATE_STOPPED && !trial.paused())
        ResumeTrial(db, record, trial.run_id());
    }
    record.stopped = false;
    SaveSweep(db, record);
    Promote(db, record, LoadTrials(db, sweep_id));
  });
}

void UpdateSweep(Store& store, const v1::UpdateSweepRequest& request) {
  if (request.has_deleted()) SetDeleted(store, request.sweep(), request.deleted());
  if (!request.has_priority()) return;
  store.Write(Commit::kDurable, [&](Connection& db) {
    LoadSweep(db, request.sweep());
    for (const v1::Trial& trial : LoadTrials(db, request.sweep())) {
      RunRecord record = LoadRun(db, trial.run_id());
      ChangePriority(db, record.run, request.priority());
      SaveRun(db, record);
    }
  });
}

void SettleTrial(Connection& db, int64_t run_id) {
  const std::optional<int64_t> sweep_id = SweepOf(db, run_id);
  if (!sweep_id) return;
  const v1::Run run = LoadRun(db, run_id).run;
  // Thousands may come to rest in one commit: failed by a run for which they waited, or stopped
  // with their sweep. Those decide nothing. Any other may have been the last that was left to run.
  if (!run.after().empty()) return;
  const SweepRecord record = LoadSweep(db, *sweep_id);
  if (!record.sweep.plan().has_asha() || (record.stopped && !run.has_start_time_ms())) return;

  std::vector<v1::Trial> trials = LoadTrials(db, *sweep_id);
  v1::Trial& trial = *std::ranges::find(trials, run_id, &v1::Trial::run_id);
  const bool ended = run.state() == v1::RUN_STATE_SUCCEEDED || run.state() == v1::RUN_STATE_FAILED;
  if ((trial.paused() || ended) && trial.rung_values_size() < run.trial().rung().number()) {
    trial.add_rung_values(ValueOf(db, record.sweep, run_id).value_or(std::nan("")));
    trial.set_total_steps(run.plan().total_steps());
    SaveTrial(db, *sweep_id, trial);
  }
  Promote(db, record, trials);
}

}  // namespace reprise
