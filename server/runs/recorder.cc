#include "server/runs/recorder.h"

#include "common/rpc/protocol.h"
#include "common/text/printable.h"
#include "server/runs/attempts.h"
#include "server/store/event_table.h"
#include "server/store/metric_table.h"
#include "server/store/run_table.h"
#include "server/store/snapshot_table.h"

namespace reprise {
namespace {

std::string Surroundings(const v1::Attempt& attempt) {
  return fmt::format("build {}, {}", attempt.build(), attempt.plan().platform());
}

// Only now does the attempt supersede what followed its snapshot: one that fails to start leaves
// the history as it was.
void BeginTraining(Connection& db, AttemptId id, const v1::TrainingPlan& plan) {
  v1::Event event;
  v1::Attempt& attempt = *event.mutable_started() = LoadAttempt(db, id);
  *attempt.mutable_plan() = plan;
  SaveAttempt(db, id.run, attempt);

  RunRecord record = LoadRun(db, id.run);
  if (attempt.parent() != 0) {
    const std::string before = Surroundings(LoadAttempt(db, {id.run, attempt.parent()}));
    if (before != Surroundings(attempt)) {
      record.run.set_inexact(true);
      AppendLog(db, id.run,
                fmt::format("this resume is inexact: the snapshot comes from {}, and this is {}",
                            before, Surroundings(attempt)));
    }
  }
  record.head_attempt = id.number;
  record.resume_from = 0;
  record.run.set_step(plan.start_step());
  *record.run.mutable_plan() = plan;
  SaveRun(db, record);
  ResummarizeSeries(db, id.run);
  IndexBest(db, id.run);
  AppendEvent(db, id.run, std::move(event));
}

void AppendReport(Connection& db, AttemptId id, const v1::Report& report) {
  v1::Event event;
  event.mutable_report()->set_step(report.step());
  event.mutable_report()->set_text(Shortened(report.text(), kPayloadBytes));
  event.mutable_report()->set_attempt(id.number);
  AppendEvent(db, id.run, std::move(event));
}

AttemptEnd EndOf(const worker::v1::Ending& ending) {
  if (ending.error_code() != 0) return {AttemptEnd::kFailed, ending.message()};
  if (ending.finished()) return {AttemptEnd::kFinished, ending.message()};
  return {AttemptEnd::kInterrupted, "the worker was told to end, and stored a snapshot"};
}

}  // namespace

void Recorder::Take(const worker::v1::ReportWorkRequest& report) {
  try {
    Dispatch(report);
  } catch (const Error& error) {
    if (error.code() != Code::kResourceExhausted) throw;
    upload_.reset();
    unpublished_.clear();
    EndAttempt(store_, token_, {AttemptEnd::kNoRoom, error.what()});
    store_.blobs().Collect();
    throw;
  }
}

void Recorder::Dispatch(const worker::v1::ReportWorkRequest& report) {
  if (report.has_chunk()) return TakeChunk(report.chunk());
  if (report.has_ending()) return EndAttempt(store_, token_, EndOf(report.ending()));
  Write(Commit::kBulk, [&](Connection& db, AttemptId id) {
    if (report.has_points()) return AppendPoints(db, id, report.points());
    if (report.has_log()) return AppendLog(db, id.run, report.log());
    if (report.has_report()) return AppendReport(db, id, report.report());
    if (report.has_started()) return BeginTraining(db, id, report.started());
    throw Invalid("an attempt cannot report this kind of message");
  });
}

void Recorder::Write(Commit commit, absl::FunctionRef<void(Connection&, AttemptId)> body) {
  store_.Write(commit, [&](Connection& db) { body(db, RequireLiveAttempt(db, token_)); });
}

void Recorder::TakeChunk(const worker::v1::SnapshotChunk& chunk) {
  store_.Read([&](Connection& db) { RequireLiveAttempt(db, token_); });
  store_.blobs().Append(upload_, chunk.data());
  if (chunk.has_summary()) unpublished_.emplace_back(chunk.summary(), std::exchange(upload_, {}));
  if (!chunk.publish()) return;
  Write(Commit::kDurable, [&](Connection& db, AttemptId id) { Publish(db, id); });
  unpublished_.clear();
  store_.blobs().Collect();
}

void Recorder::Publish(Connection& db, AttemptId attempt) const {
  if (unpublished_.empty()) throw Invalid("there is no whole snapshot to publish");
  RunRecord record = LoadRun(db, attempt.run);
  RunSnapshots snapshots(db, attempt.run);
  for (const auto& [summary, blob] : unpublished_) snapshots.Add(attempt.number, summary, *blob);
  snapshots.Prune(record.run.spec().checkpoint().keep());
  IndexBest(db, attempt.run);
  ReleaseRunInputs(db, attempt.run);
  record.failures = 0;
  SaveRun(db, record);
  v1::Event event;
  event.set_snapshot_step(unpublished_.back().first.step());
  AppendEvent(db, attempt.run, std::move(event));
}

}  // namespace reprise
