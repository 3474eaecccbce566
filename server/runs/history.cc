#include "server/runs/history.h"

#include <algorithm>

#include "core/base/repeated.h"
#include "server/runs/describe.h"
#include "server/store/event_table.h"
#include "server/store/metric_table.h"
#include "server/store/run_table.h"

namespace reprise {
namespace {

constexpr int64_t kBlocksAMessage = 16;
constexpr int64_t kEventsAMessage = 1000;

// The points at the positions `first` to `last`, among which there is no event.
v1::PointBatch ReadPoints(Connection& db, int64_t run_id, int64_t first, int64_t last) {
  v1::PointBatch batch;
  const int count = static_cast<int>(last - first + 1);
  AddCopies(batch.mutable_name_indexes(), count, 0);
  AddCopies(batch.mutable_steps(), count, 0);
  AddCopies(batch.mutable_values(), count, 0);
  AddCopies(batch.mutable_times_ms(), count, 0);
  for (const SeriesInfo& series : LoadSeries(db, run_id)) {
    const std::vector<Block> blocks = ReadBlocks(db, run_id, series.name_id, first, last, count);
    for (const Block& block : blocks) {
      for (const Point& point : block.points) {
        const int i = static_cast<int>(point.position - first);
        batch.set_name_indexes(i, batch.names_size());
        batch.set_steps(i, point.step);
        batch.set_values(i, point.value);
        batch.set_times_ms(i, point.time_ms);
      }
    }
    if (!blocks.empty()) batch.add_names(series.name);
  }
  return batch;
}

std::vector<SeriesInfo> SelectSeries(Connection& db, int64_t run_id,
                                     const v1::ReadMetricsRequest& request) {
  std::vector<SeriesInfo> all = LoadSeries(db, run_id);
  if (request.names().empty()) return all;
  std::vector<SeriesInfo> chosen;
  for (const std::string& name : request.names()) chosen.push_back(FindSeries(all, run_id, name));
  return chosen;
}

// Sends a message for each stretch of points that share an attempt and whether they are superseded.
// `left` counts down the points that may still be sent.
void SendBlocks(const std::vector<Block>& blocks, const std::string& name, const Lineage& lineage,
                bool include_superseded, int64_t& left,
                absl::FunctionRef<void(const v1::ReadMetricsResponse&)> send) {
  v1::ReadMetricsResponse response;
  v1::Series& series = *response.mutable_series();
  const auto flush = [&] {
    if (!series.steps().empty()) send(response);
    series.Clear();
  };
  for (const Block& block : blocks) {
    for (const Point& point : block.points) {
      const bool superseded = !lineage.Contains(block.attempt, point.step);
      if (left == 0 || (superseded && !include_superseded)) continue;
      --left;
      if (series.steps().empty() || series.attempt() != block.attempt ||
          series.superseded() != superseded) {
        flush();
        series.set_name(name);
        series.set_attempt(block.attempt);
        series.set_superseded(superseded);
      }
      series.add_steps(point.step);
      series.add_values(point.value);
      series.add_times_ms(point.time_ms);
      series.set_cursor(point.position);
    }
  }
  flush();
}

}  // namespace

v1::WatchRunResponse ReadJournal(Connection& db, int64_t run_id, int64_t cursor, bool omit_points) {
  const int64_t length = JournalLength(db, run_id);
  if (cursor < 0 || cursor > length) {
    throw Invalid("the cursor {} is outside run {}'s journal, which ends at {}", cursor, run_id,
                  length);
  }
  v1::WatchRunResponse response;
  int64_t last_point = NextEventPosition(db, run_id, cursor).value_or(length + 1) - 1;
  if (!omit_points && last_point > cursor) {
    last_point = std::min<int64_t>(last_point, cursor + kBlocksAMessage * int64_t{kBlockPoints});
    *response.mutable_points() = ReadPoints(db, run_id, cursor + 1, last_point);
  }
  response.set_cursor(last_point);
  for (v1::Event& event : EventsAfter(db, run_id, last_point, kEventsAMessage, !omit_points)) {
    response.set_cursor(event.position());
    *response.add_events() = std::move(event);
  }
  if (response.cursor() == length) *response.mutable_run() = Describe(db, run_id);
  return response;
}

void ReadMetrics(Store& store, const v1::ReadMetricsRequest& request,
                 absl::FunctionRef<void(const v1::ReadMetricsResponse&)> send) {
  int64_t run_id = 0;
  int64_t length = 0;
  Lineage lineage;
  const std::vector<SeriesInfo> chosen = store.Read([&](Connection& db) {
    run_id = FindRun(db, request.run());
    length = JournalLength(db, run_id);
    lineage = Lineage(db, run_id);
    return SelectSeries(db, run_id, request);
  });
  for (const SeriesInfo& series : chosen) {
    int64_t left = request.limit() > 0 ? request.limit() : length;
    for (int64_t first = std::min(request.cursor(), length) + 1; left > 0;) {
      const std::vector<Block> blocks = store.Read([&](Connection& db) {
        // A run that was collected meanwhile must not pass for a short one.
        StateOf(db, run_id);
        return ReadBlocks(db, run_id, series.name_id, first, length, kBlocksAMessage);
      });
      if (blocks.empty()) break;
      SendBlocks(blocks, series.name, lineage, request.include_superseded(), left, send);
      first = blocks.back().points.back().position + 1;
    }
  }
}

}  // namespace reprise
