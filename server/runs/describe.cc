#include "server/runs/describe.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <limits>

#include "common/rpc/protocol.h"
#include "core/base/text.h"
#include "server/store/event_table.h"
#include "server/store/metric_table.h"
#include "server/store/run_table.h"
#include "server/store/snapshot_table.h"

namespace reprise {
namespace {

// A page token is the key of the last item sent, so pages stay right while items come and go.
struct Page {
  int64_t size = 0;
  int64_t key = 0;
};

template <class Request>
Page PageOf(const Request& request, int64_t first_key) {
  if (request.page_size() < 0) throw Invalid("page_size cannot be negative");
  Page page{.size = request.page_size() == 0 ? 100 : std::min(request.page_size(), 1000),
            .key = first_key};
  if (!request.page_token().empty() && !absl::SimpleAtoi(request.page_token(), &page.key)) {
    throw Invalid("{} is not a page token", Quoted(request.page_token()));
  }
  return page;
}

}  // namespace

v1::Run Describe(Connection& db, int64_t run_id) {
  v1::Run run = LoadRun(db, run_id).run;
  if (const int64_t steps = run.plan().steps_per_epoch(); steps > 0)
    run.set_epoch(run.step() / steps);
  for (const SeriesInfo& series : LoadSeries(db, run_id)) {
    if (series.visible.count > 0) (*run.mutable_metrics())[series.name] = series.visible.last;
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

v1::ListRunsResponse ListRuns(Connection& db, const v1::ListRunsRequest& request) {
  const Page page = PageOf(request, std::numeric_limits<int64_t>::max());
  v1::ListRunsResponse response;
  size_t bytes = 0;
  for (const int64_t id : RunsBefore(db, page.key, request.deleted(), page.size + 1)) {
    if (response.runs_size() == page.size || bytes > kPayloadBytes) {
      response.set_next_page_token(std::to_string(response.runs().rbegin()->id()));
      break;
    }
    bytes += (*response.add_runs() = Describe(db, id)).ByteSizeLong();
  }
  return response;
}

v1::ListEventsResponse ListEvents(Connection& db, const v1::ListEventsRequest& request) {
  const Page page = PageOf(request, 0);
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
  const Page page = PageOf(request, 0);
  const RunSnapshots snapshots(db, FindRun(db, request.run()));
  v1::ListSnapshotsResponse response;
  for (SnapshotRecord& record : snapshots.After(page.key, page.size + 1)) {
    if (response.snapshots_size() == page.size) {
      response.set_next_page_token(std::to_string(response.snapshots().rbegin()->id()));
      break;
    }
    *response.add_snapshots() = std::move(record.info);
  }
  return response;
}

}  // namespace reprise
