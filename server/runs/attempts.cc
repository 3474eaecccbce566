#include "server/runs/attempts.h"

#include "common/os/clock.h"
#include "common/rpc/protocol.h"
#include "common/rpc/rung.h"
#include "common/text/printable.h"
#include "server/runs/held_snapshot.h"
#include "server/runs/input_files.h"
#include "server/runs/transitions.h"
#include "server/store/event_table.h"
#include "server/store/queue_table.h"

namespace reprise {
namespace {

Work GatherWork(Store& store, const std::string& token,
                const worker::v1::FetchWorkRequest& worker) {
  const RunRecord record =
      store.Read([&](Connection& db) { return LoadRun(db, RequireLiveAttempt(db, token).run); });
  const v1::Run& run = record.run;
  Work work;
  *work.assignment.mutable_spec() = run.spec();
  // The worker is shown its own GPU alone.
  if (NamedGpu(run.spec().resources()))
    work.assignment.mutable_spec()->mutable_resources()->set_device("cuda");
  if (run.has_data_roots()) *work.assignment.mutable_data_roots() = run.data_roots();
  worker::v1::Training& training = *work.assignment.mutable_training();
  training.set_extensions(run.extensions());
  if (run.trial().has_rung()) *training.mutable_pause() = run.trial().rung();

  const ResumePoint point = FindResumePoint(store, run.id(), record.resume_from);
  const int64_t parent = point.snapshot ? point.snapshot->info.attempt() : 0;
  // A snapshot of the run's own carries the data's fingerprint, which the trainer checks.
  if (parent == 0) RequireUnchangedInputs(run);
  if (const auto& from = point.snapshot) {
    *training.mutable_resume() = from->info.summary();
    training.set_resume_is_inherited(parent == 0);
    work.inputs[kSnapshotInput] = from->blob;
    if (from->best_id != from->info.id()) {
      if (auto best = HoldIfWhole(store, run.id(), from->best_id))
        work.inputs[kBestInput] = best->blob;
    }
  }

  store.Write(Commit::kLazy, [&](Connection& db) {
    v1::Attempt attempt = LoadAttempt(db, RequireLiveAttempt(db, token));
    attempt.set_host(worker.host());
    attempt.set_process_id(worker.process_id());
    attempt.set_build(worker.build());
    attempt.set_parent(parent);
    SaveAttempt(db, run.id(), attempt);
    for (const int64_t step : point.damaged_steps) {
      AppendLog(db, run.id(),
                fmt::format("the snapshot at step {} is damaged (it fails its checksum); using the "
                            "one at step {}",
                            step, training.resume().step()));
    }
    if (point.snapshot) return;
    for (const auto& [name, blob_id] : LoadRunInputs(db, run.id())) {
      work.inputs[name] = store.blobs().Hold(blob_id);
    }
  });
  return work;
}

// It may even have been collected.
bool IsQueued(Connection& db, int64_t run_id) {
  const std::optional<QueueRow> row = LoadQueueRow(db, run_id);
  return row && row->state == v1::RUN_STATE_QUEUED;
}

struct Verdict {
  v1::RunState state;
  std::string reason;
  bool pauses = false;
};

Verdict Judge(const RunRecord& record, const AttemptEnd& end, int64_t snapshot_step) {
  if (end.kind == AttemptEnd::kFinished) return {v1::RUN_STATE_SUCCEEDED, end.message};
  if (end.kind == AttemptEnd::kFailed) return {v1::RUN_STATE_FAILED, end.message};
  if (end.kind == AttemptEnd::kNoRoom) return {v1::RUN_STATE_STOPPED, end.message};
  if (record.run.state() == v1::RUN_STATE_STOPPING) {
    std::string reason = fmt::format("on request, at step {}", record.run.step());
    if (snapshot_step < record.run.step()) {
      reason += fmt::format(", with no snapshot after step {}", snapshot_step);
    }
    return {v1::RUN_STATE_STOPPED, reason};
  }
  // However the worker ended, the snapshot says whether the trial has reached its rung.
  if (IsAtRung(record.run, snapshot_step)) {
    const v1::Membership& trial = record.run.trial();
    return {v1::RUN_STATE_STOPPED,
            fmt::format("paused at step {}, which is rung {} of sweep {}", snapshot_step,
                        trial.rung().number(), trial.sweep_id()),
            true};
  }
  if (record.failures < kMostFailures) return {v1::RUN_STATE_QUEUED, end.message};
  if (end.kind == AttemptEnd::kOutOfTime) {
    return {
        v1::RUN_STATE_STOPPED,
        fmt::format("{} allocations in a row ran out with no new step; each must outlast reading "
                    "the data, so lengthen it with `reprise resume {} "
                    "resources.allocation_minutes=N`",
                    record.failures, record.run.id())};
  }
  return {v1::RUN_STATE_FAILED, fmt::format("{} attempts in a row ended without progress; in the "
                                            "last, {}",
                                            record.failures, end.message)};
}

}  // namespace

bool IsAtRung(const v1::Run& run, int64_t snapshot_step) {
  return PauseStep(run.trial().rung(), run.spec().train(), run.plan().steps_per_epoch()) ==
         snapshot_step;
}

std::optional<std::string> BeginAttempt(Store& store, int64_t run_id, std::string token) {
  // Lazy: should a power cut undo this, the run is queued again, as it would be anyway.
  return store.Write(Commit::kLazy, [&](Connection& db) -> std::optional<std::string> {
    RunRecord record = LoadRun(db, run_id);
    if (record.run.state() != v1::RUN_STATE_QUEUED || !record.run.after().empty())
      return std::nullopt;
    const AttemptId attempt = InsertAttempt(db, run_id, token);
    Transition(db, record, v1::RUN_STATE_RUNNING, fmt::format("attempt {}", attempt.number));
    return token;
  });
}

void NoteWait(Store& store, int64_t run_id, const std::string& reason) {
  store.Write(Commit::kLazy, [&](Connection& db) {
    if (!IsQueued(db, run_id)) return;
    RunRecord record = LoadRun(db, run_id);
    if (record.run.reason() == PrintableLines(reason)) return;
    record.run.set_reason(PrintableLines(reason));
    SaveRun(db, record);
    AppendLog(db, run_id, "queued: " + record.run.reason());
  });
}

void FailQueued(Store& store, int64_t run_id, const std::string& reason) {
  store.Write(Commit::kDurable, [&](Connection& db) {
    if (!IsQueued(db, run_id)) return;
    RunRecord record = LoadRun(db, run_id);
    Transition(db, record, v1::RUN_STATE_FAILED, reason);
  });
}

AttemptId RequireLiveAttempt(Connection& db, const std::string& token) {
  if (const auto attempt = FindLiveAttempt(db, token)) return *attempt;
  throw Error(Code::kUnauthenticated, "the token belongs to no attempt or task that is running");
}

Work PrepareAttempt(Store& store, const std::string& token,
                    const worker::v1::FetchWorkRequest& worker) {
  try {
    return GatherWork(store, token, worker);
  } catch (const Error& error) {
    if (error.code() == Code::kDataLoss || error.code() == Code::kFailedPrecondition) {
      EndAttempt(store, token, {AttemptEnd::kFailed, error.what()});
    }
    throw;
  }
}

void EndAttempt(Store& store, const std::string& token, const AttemptEnd& end) {
  store.Write(Commit::kDurable, [&](Connection& db) {
    const auto id = FindLiveAttempt(db, token);
    if (!id) return;
    RunRecord record = LoadRun(db, id->run);
    if (record.run.step() > record.furthest_step) {
      record.furthest_step = record.run.step();
      record.failures = 0;
    } else if (end.kind == AttemptEnd::kCrashed || end.kind == AttemptEnd::kOutOfTime) {
      ++record.failures;
    }
    RunSnapshots snapshots(db, id->run);
    const std::optional<SnapshotRecord> last = snapshots.Latest();
    if (last && end.kind == AttemptEnd::kFinished) snapshots.MarkFinal(last->info.id());
    const Verdict verdict = Judge(record, end, last ? last->step() : 0);
    if (verdict.pauses) record.run.mutable_trial()->set_paused(true);
    Transition(db, record, verdict.state, verdict.reason);

    v1::Attempt attempt = LoadAttempt(db, *id);
    attempt.set_end_time_ms(NowMs());
    if (attempt.has_plan()) attempt.set_end_step(record.run.step());
    const std::string& reason = record.run.reason();
    attempt.set_outcome(Shortened(reason.substr(0, reason.find('\n')), 200));
    SaveAttempt(db, id->run, attempt);
  });
}

}  // namespace reprise
