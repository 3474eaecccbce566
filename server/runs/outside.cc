#include "server/runs/outside.h"

#include "common/os/clock.h"
#include "common/text/run_state.h"
#include "core/base/repeated.h"
#include "core/base/text.h"
#include "server/runs/control.h"
#include "server/runs/describe.h"
#include "server/runs/labels.h"
#include "server/runs/transitions.h"
#include "server/store/metric_table.h"
#include "server/store/setting_table.h"

namespace reprise {
namespace {

// With these, a run always fits a message.
constexpr size_t kLongestParameter = 24 << 10;
constexpr size_t kLargestOutsideRun = 384 << 10;
constexpr int64_t kMostMetrics = 5000;

int64_t TimeOrNow(int64_t time_ms) {
  constexpr int64_t kYear10000 = 253'402'300'800'000;
  if (time_ms < 0 || time_ms >= kYear10000)
    throw Invalid("{} is not a time in Unix milliseconds", time_ms);
  return time_ms != 0 ? time_ms : NowMs();
}

void RequireOutside(const v1::Run& run) {
  if (run.outside()) return;
  throw Error(Code::kFailedPrecondition, "run {} is trained here, so only its worker reports on it",
              run.id());
}

void AddParameters(Connection& db, v1::Run& run, const v1::RunLog& log) {
  for (const auto& [name, text] : log.parameters()) {
    RequireLabel("a parameter's name", name);
    if (text.size() > kLongestParameter) {
      throw Invalid("the parameter {} takes {} bytes; the limit is {}", Quoted(name), text.size(),
                    kLongestParameter);
    }
    const auto [entry, added] = run.mutable_parameters()->try_emplace(name, text);
    if (added) IndexParameter(db, run.id(), name, text);
    if (entry->second != text) {
      throw Invalid("run {}'s parameter {} is {}, and cannot become {}", run.id(), Quoted(name),
                    Quoted(entry->second), Quoted(text));
    }
  }
  if (run.ByteSizeLong() > kLargestOutsideRun) {
    throw Invalid("a run's parameters, tags and notes take at most {} bytes", kLargestOutsideRun);
  }
}

void AddPoints(Connection& db, int64_t run_id, v1::PointBatch points, bool unordered) {
  const auto require_few = [](int64_t metrics) {
    if (metrics > kMostMetrics) throw Invalid("a run can have at most {} metrics", kMostMetrics);
  };
  require_few(points.names_size());
  for (const std::string& name : points.names()) RequireLabel("a metric's name", name);
  if (points.times_ms().empty())
    AddCopies(points.mutable_times_ms(), points.values_size(), NowMs());
  AppendPoints(db, {.run = run_id}, points, unordered);
  require_few(db.Integer("SELECT count(*) FROM series WHERE run_id = ?", run_id).value_or(0));
}

// Leaves the record's step behind, so load it again before saving it.
void StoreLog(Connection& db, RunRecord record, const v1::RunLog& log) {
  const bool tagged = !log.tags().empty() || !log.keyed_tags().empty();
  if (!log.parameters().empty() || tagged) {
    AddTags(record.run, log.tags());
    SetKeyedTags(*record.run.mutable_keyed_tags(), log.keyed_tags());
    AddParameters(db, record.run, log);
    SaveRun(db, record);
    if (tagged) IndexTags(db, record.run);
  }
  AddPoints(db, record.run.id(), log.points(), log.unordered());
}

int64_t Open(Connection& db, const v1::OpenRunRequest& request) {
  if (const auto id = FindRequest(db, request.request_id())) return *id;
  RunRecord record;
  v1::Run& run = record.run;
  run.set_name(request.name().empty() ? "run" : request.name());
  run.set_experiment(request.experiment().empty() ? "default" : request.experiment());
  RequireLabel("a name", run.name());
  RequireLabel("an experiment's name", run.experiment());
  SetNotes(run, request.notes());
  run.set_outside(true);
  run.set_create_time_ms(TimeOrNow(request.start_time_ms()));
  run.set_id(InsertRun(db, request.request_id()));
  Transition(db, record, v1::RUN_STATE_RUNNING, "trained elsewhere", run.create_time_ms());
  NoteReport(db, run.id(), run.create_time_ms());
  StoreLog(db, record, request.log());
  return run.id();
}

void Conclude(Connection& db, RunRecord& record, const v1::Outcome& outcome, bool amend = false) {
  RequireOutside(record.run);
  if (!AtRest(outcome.state())) throw Invalid("a run ends as succeeded, failed or stopped");
  if (amend && AtRest(record.run.state())) {
    if (record.run.state() == outcome.state() && !outcome.has_end_time_ms()) return;
    record.run.set_state(v1::RUN_STATE_RUNNING);
  }
  if (record.run.state() == outcome.state()) return;
  Transition(db, record, outcome.state(),
             outcome.error().empty() ? "as it reported" : outcome.error(),
             TimeOrNow(outcome.end_time_ms()));
}

}  // namespace

v1::OpenRunResponse OpenRun(Store& store, const v1::OpenRunRequest& request) {
  v1::OpenRunResponse response;
  *response.mutable_run() = store.Write(
      Commit::kDurable, [&](Connection& db) { return Describe(db, Open(db, request)); });
  return response;
}

v1::LogRunResponse LogRun(Store& store, const v1::LogRunRequest& request) {
  store.Write(Commit::kBulk, [&](Connection& db) {
    RunRecord record = LoadRun(db, FindRun(db, request.run()));
    const v1::Run& run = record.run;
    RequireOutside(run);
    if (request.sequence() != 0 && !AdvanceSequence(db, run.id(), request.sequence())) return;
    if (AtRest(run.state()) && !request.even_if_ended()) {
      throw Error(Code::kFailedPrecondition, "run {} has ended, so nothing can be logged to it",
                  run.id());
    }
    NoteReport(db, run.id(), TimeOrNow(request.time_ms()));
    StoreLog(db, std::move(record), request.log());
  });
  return {};
}

v1::EndRunResponse EndRun(Store& store, const v1::EndRunRequest& request) {
  v1::EndRunResponse response;
  *response.mutable_run() =
      ChangeRun(store, request.run(), /*deleted=*/false, [&](Connection& db, RunRecord& record) {
        Conclude(db, record, request.outcome(), request.amend());
      });
  return response;
}

v1::ReopenRunResponse ReopenRun(Store& store, const v1::ReopenRunRequest& request) {
  const auto reopen = [](Connection& db, RunRecord& record) {
    RequireOutside(record.run);
    NoteReport(db, record.run.id(), NowMs());
    if (AtRest(record.run.state()))
      Transition(db, record, v1::RUN_STATE_RUNNING, "trained elsewhere, and opened again");
  };
  v1::ReopenRunResponse response;
  *response.mutable_run() = ChangeRun(store, request.run(), /*deleted=*/false, reopen);
  return response;
}

v1::ImportRunsResponse ImportRuns(Store& store, const v1::ImportRunsRequest& request) {
  constexpr int kMostRuns = 1000;
  if (request.runs_size() > kMostRuns)
    throw Invalid("at most {} runs can be imported at once", kMostRuns);
  v1::ImportRunsResponse response;
  store.Write(Commit::kDurable, [&](Connection& db) {
    for (const auto& entry : request.runs()) {
      RunRecord record = LoadRun(db, Open(db, entry.open()));
      if (entry.has_outcome()) Conclude(db, record, entry.outcome());
      response.add_ids(record.run.id());
    }
  });
  return response;
}

}  // namespace reprise
