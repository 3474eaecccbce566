#include "server/runs/describe.h"

#include "common/os/clock.h"
#include "server/runs/page.h"
#include "server/store/event_table.h"
#include "server/store/metric_table.h"
#include "server/store/run_table.h"
#include "server/store/snapshot_table.h"

namespace reprise {

v1::Run Describe(Connection& db, int64_t run_id) {
  v1::Run run = LoadRun(db, run_id).run;
  if (const int64_t steps = run.plan().steps_per_epoch(); steps > 0)
    run.set_epoch(run.step() / steps);
  for (const SeriesInfo& series : LoadSeries(db, run_id)) {
    if (series.visible.count > 0) (*run.mutable_metrics())[series.name] = series.visible.last;
  }
  if (run.outside()) {
    const auto since = db.Integer(
        "SELECT " + QuietSinceExpression() + " AS since FROM runs WHERE id = ?2 AND since", NowMs(),
        run_id);
    if (since) run.set_quiet_since_ms(*since);
  }
  if (const auto best = RunSnapshots(db, run_id).Best()) {
    *run.mutable_best() = best->info.summary().metrics();
    run.set_best_step(best->step());
  }
  return run;
}

v1::GetRunResponse GetRun(Connection& db, const v1::GetRunRequest& request) {
  constexpr int64_t kMostAttempts = 1000;
  v1::GetRunResponse response;
  v1::Run& run = *response.mutable_run() = Describe(db, FindRun(db, request.run()));
  for (v1::Attempt& attempt : LoadAttempts(db, run.id(), kMostAttempts)) {
    *run.add_attempts() = std::move(attempt);
  }
  return response;
}

v1::ListEventsResponse ListEvents(Connection& db, const v1::ListEventsRequest& request) {
  const Page page = PageOf(request);
  const int64_t run_id = FindRun(db, request.run());
  const Lineage lineage(db, run_id);
  std::vector<v1::Event> events = EventsAfter(db, run_id, page.key, page.size);
  v1::ListEventsResponse response;
  if (!events.empty() && NextEventPosition(db, run_id, events.back().position())) {
    response.set_next_page_token(std::to_string(events.back().position()));
  }
  for (v1::Event& event : events) {
    if (!event.has_report() || request.include_superseded() ||
        lineage.Contains(event.report().attempt(), event.report().step())) {
      *response.add_events() = std::move(event);
    }
  }
  return response;
}

v1::ListSnapshotsResponse ListSnapshots(Connection& db, const v1::ListSnapshotsRequest& request) {
  const Page page = PageOf(request);
  const RunSnapshots snapshots(db, FindRun(db, request.run()));
  v1::ListSnapshotsResponse response;
  const std::vector<SnapshotRecord> records = snapshots.After(page.key, page.size + 1);
  const size_t sent = FillPage(records, page.size, [&](const SnapshotRecord& record) {
    return (*response.add_snapshots() = record.info).ByteSizeLong();
  });
  if (sent < records.size())
    response.set_next_page_token(std::to_string(records[sent - 1].info.id()));
  return response;
}

}  // namespace reprise
