#include "server/store/metric_table.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

#include "core/base/text.h"
#include "server/store/event_table.h"

namespace reprise {
namespace {

// Reads `count, non_finite, min, max, sum, last` from the first columns.
ValueSummary SummaryIn(const Rows& row) {
  return {.count = row.Integer(0),
          .non_finite = row.Integer(1),
          .min = row.Real(2),
          .max = row.Real(3),
          .sum = row.Real(4).value_or(0),
          .last = row.Real(5).value_or(0)};
}

int64_t NameId(Connection& db, const std::string& name) {
  if (const auto id = db.Integer("SELECT id FROM metric_names WHERE name = ?", name)) return *id;
  return db.Insert("INSERT INTO metric_names (name) VALUES (?)", name);
}

// Reads `last_step, last_time` from the columns that follow a summary.
Point LastPointIn(const Rows& row) {
  return {.step = row.Integer(6), .time_ms = row.Integer(7), .value = row.Real(5).value_or(0)};
}

void SaveSeries(Connection& db, int64_t run_id, int64_t name_id, const ValueSummary& values,
                const Point& last) {
  db.Execute(
      "INSERT INTO series (name_id, run_id, count, non_finite, min, max, sum, last, last_step, "
      "last_time)"
      " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, iif(?3, ?8), ?9, ?10) ON CONFLICT DO UPDATE"
      " SET (count, non_finite, min, max, sum, last, last_step, last_time)"
      " = (?3, ?4, ?5, ?6, ?7, excluded.last, ?9, ?10)",
      name_id, run_id, values.count, values.non_finite, values.min, values.max, values.sum,
      last.value, last.step, last.time_ms);
}

// Writes a new block, or the one that has this data id and the same first point.
void SaveBlock(Connection& db, AttemptId attempt, int64_t name_id, std::span<const Point> points,
               std::optional<int64_t> data_id = std::nullopt) {
  data_id = db.Insert("INSERT OR REPLACE INTO block_data VALUES (?, ?)", data_id,
                      Bytes{EncodeBlock(points)});
  const auto [lowest, highest] = std::ranges::minmax(points, {}, &Point::step);
  const ValueSummary values = Summarize(points);
  // REPLACE does not fire the trigger that would delete the data.
  db.Execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
             attempt.run, name_id, points.front().position, points.back().position, attempt.number,
             data_id, lowest.step, highest.step, values.count, values.non_finite, values.min,
             values.max, values.sum, values.last,
             std::ranges::max(points, {}, &Point::time_ms).time_ms);
}

// The data id of the series' last block, if this attempt can add to it.
std::optional<int64_t> OpenBlock(Connection& db, AttemptId attempt, int64_t name_id) {
  return db.Integer(
      "SELECT data_id FROM (SELECT data_id, attempt, count FROM blocks"
      "  WHERE run_id = ? AND name_id = ? ORDER BY first_position DESC LIMIT 1)"
      " WHERE attempt = ? AND count < ?",
      attempt.run, name_id, attempt.number, kBlockPoints);
}

// Drops the points that are stored already, or come earlier among these.
void DropRepeats(Connection& db, int64_t run_id, int64_t name_id, std::vector<Point>& points) {
  const auto [lowest, highest] = std::ranges::minmax(points, {}, &Point::step);
  const int64_t earliest = std::ranges::min(points, {}, &Point::time_ms).time_ms;
  absl::flat_hash_set<std::tuple<int64_t, int64_t, uint64_t>> seen;
  const auto is_new = [&](const Point& point) {
    return seen.emplace(point.step, point.time_ms, std::bit_cast<uint64_t>(point.value)).second;
  };
  for (const int64_t data_id :
       db.Integers("SELECT data_id FROM blocks WHERE run_id = ? AND name_id = ?"
                   " AND max_step >= ? AND min_step <= ? AND max_time >= ?",
                   run_id, name_id, lowest.step, highest.step, earliest)) {
    for (const Point& point : LoadBlockData(db, data_id)) {
      if (point.time_ms >= earliest) is_new(point);
    }
  }
  std::erase_if(points, [&](const Point& point) { return !is_new(point); });
}

// Gives the points their places at the end of the journal, in the order of their positions.
void PlaceInJournal(Connection& db, int64_t run_id, std::vector<std::vector<Point>>& by_name,
                    int batch_size) {
  std::vector<int64_t> places(batch_size);
  for (const std::vector<Point>& points : by_name) {
    for (const Point& point : points) places[point.position] = 1;
  }
  std::partial_sum(places.begin(), places.end(), places.begin());
  const int64_t before = ExtendJournal(db, run_id, places.back()) - 1;
  for (std::vector<Point>& points : by_name) {
    for (Point& point : points) point.position = before + places[point.position];
  }
}

void AppendToSeries(Connection& db, AttemptId attempt, int64_t name_id,
                    std::span<const Point> points, bool unordered) {
  ValueSummary values;
  Point last = points.front();
  if (Rows row =
          db.Query("SELECT count, non_finite, min, max, sum, last, last_step, last_time FROM series"
                   " WHERE name_id = ? AND run_id = ? AND count",
                   name_id, attempt.run);
      row.Next()) {
    values = SummaryIn(row);
    last = LastPointIn(row);
  }
  values.Add(Summarize(points));
  for (const Point& point : points) {
    if (!unordered || std::tie(point.step, point.time_ms) >= std::tie(last.step, last.time_ms))
      last = point;
  }
  SaveSeries(db, attempt.run, name_id, values, last);

  const auto take = [&](size_t room) {
    const auto taken = points.first(std::min(room, points.size()));
    points = points.subspan(taken.size());
    return taken;
  };
  // Points enough for a block of their own are not worth rewriting the last one for.
  const bool few = points.size() < kBlockPoints / 4;
  if (const auto data_id = few ? OpenBlock(db, attempt, name_id) : std::nullopt) {
    std::vector<Point> block = LoadBlockData(db, *data_id);
    const auto added = take(kBlockPoints - block.size());
    block.insert(block.end(), added.begin(), added.end());
    SaveBlock(db, attempt, name_id, block, data_id);
  }
  while (!points.empty()) SaveBlock(db, attempt, name_id, take(kBlockPoints));
}

}  // namespace

void AppendPoints(Connection& db, AttemptId attempt, const v1::PointBatch& batch, bool unordered) {
  const int count = batch.name_indexes_size();
  if (batch.steps_size() != count || batch.values_size() != count ||
      batch.times_ms_size() != count) {
    throw Invalid("a batch needs a name index, a step, a value and a time for each point");
  }
  if (count == 0) return;
  std::vector<std::vector<Point>> by_name(batch.names_size());
  for (int i = 0; i < count; ++i) {
    const size_t name = batch.name_indexes(i);
    if (name >= by_name.size()) throw Invalid("a batch has no name at index {}", name);
    by_name[name].push_back({.position = i,
                             .step = batch.steps(i),
                             .time_ms = batch.times_ms(i),
                             .value = batch.values(i)});
  }
  if (absl::flat_hash_set<std::string_view>(batch.names().begin(), batch.names().end()).size() !=
      by_name.size()) {
    throw Invalid("a batch lists a name twice");
  }
  for (int name = 0; name < batch.names_size() && unordered; ++name) {
    if (!by_name[name].empty())
      DropRepeats(db, attempt.run, NameId(db, batch.names(name)), by_name[name]);
  }
  PlaceInJournal(db, attempt.run, by_name, count);
  for (int name = 0; name < batch.names_size(); ++name) {
    if (!by_name[name].empty())
      AppendToSeries(db, attempt, NameId(db, batch.names(name)), by_name[name], unordered);
  }
  db.Execute("UPDATE runs SET step = max(step, ?) WHERE id = ?", std::ranges::max(batch.steps()),
             attempt.run);
}

void ResummarizeSeries(Connection& db, int64_t run_id) {
  const Lineage lineage(db, run_id);
  for (const SeriesInfo& series : LoadSeries(db, run_id)) {
    std::vector<BlockInfo> blocks = ListBlocks(db, run_id, series.name_id);
    std::erase_if(blocks, [&](const BlockInfo& block) {
      return !lineage.Contains(block.attempt, block.min_step);
    });
    ValueSummary values;
    Point last;
    for (const BlockInfo& block : blocks) {
      const bool whole = lineage.Contains(block.attempt, block.max_step);
      if (whole) values.Add(block.values);
      if (whole && &block != &blocks.back()) continue;
      for (const Point& point : LoadBlockData(db, block.data_id)) {
        if (!lineage.Contains(block.attempt, point.step)) continue;
        if (!whole) values.Add(point.value);
        last = point;
      }
    }
    SaveSeries(db, run_id, series.name_id, values, last);
  }
}

std::vector<SeriesInfo> LoadSeries(Connection& db, int64_t run_id) {
  std::vector<SeriesInfo> series;
  Rows rows = db.Query(
      "SELECT count, non_finite, min, max, sum, last, last_step, last_time, name_id, name"
      " FROM series JOIN metric_names ON id = name_id WHERE run_id = ? ORDER BY name",
      run_id);
  while (rows.Next()) {
    series.push_back({.name_id = rows.Integer(8),
                      .name = rows.Text(9),
                      .visible = SummaryIn(rows),
                      .last = LastPointIn(rows)});
  }
  return series;
}

SeriesInfo FindSeries(const std::vector<SeriesInfo>& all, int64_t run_id, const std::string& name) {
  const auto found = std::ranges::find(all, name, &SeriesInfo::name);
  if (found != all.end()) return *found;
  std::vector<std::string> known;
  std::ranges::transform(all, std::back_inserter(known), &SeriesInfo::name);
  throw Error(Code::kNotFound, "run {} has no metric {}{}", run_id, Quoted(name),
              Suggestion(name, known));
}

void SaveBestValues(Connection& db, int64_t run_id,
                    const google::protobuf::Map<std::string, double>& values) {
  db.Execute("UPDATE series SET best = NULL WHERE run_id = ? AND best IS NOT NULL", run_id);
  for (const auto& [name, value] : values) {
    db.Execute(
        "INSERT INTO series (name_id, run_id, best) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET "
        "best = ?3",
        NameId(db, name), run_id, value);
  }
}

std::vector<BlockInfo> ListBlocks(Connection& db, int64_t run_id, int64_t name_id) {
  std::vector<BlockInfo> blocks;
  Rows rows = db.Query(
      "SELECT count, non_finite, min, max, sum, last, attempt, min_step, max_step, data_id"
      " FROM blocks WHERE run_id = ? AND name_id = ? ORDER BY first_position",
      run_id, name_id);
  while (rows.Next()) {
    blocks.push_back({.attempt = rows.Integer(6),
                      .min_step = rows.Integer(7),
                      .max_step = rows.Integer(8),
                      .data_id = rows.Integer(9),
                      .values = SummaryIn(rows)});
  }
  return blocks;
}

std::vector<Point> LoadBlockData(Connection& db, int64_t data_id) {
  Rows row = db.Query("SELECT bytes FROM block_data WHERE id = ?", data_id);
  return DecodeBlock(row.Next() ? row.View(0) : "");
}

std::vector<Block> ReadBlocks(Connection& db, int64_t run_id, int64_t name_id, int64_t first,
                              int64_t last, int64_t max_blocks) {
  std::vector<Block> blocks;
  Rows rows = db.Query(
      "SELECT attempt, data_id FROM blocks WHERE run_id = ?1 AND name_id = ?2"
      " AND first_position BETWEEN coalesce((SELECT max(first_position) FROM blocks"
      "   WHERE run_id = ?1 AND name_id = ?2 AND first_position <= ?3), 0) AND ?4"
      " AND last_position >= ?3 ORDER BY first_position LIMIT ?5",
      run_id, name_id, first, last, max_blocks);
  while (rows.Next()) {
    std::vector<Point> points = LoadBlockData(db, rows.Integer(1));
    std::erase_if(points, [&](const Point& p) { return p.position < first || p.position > last; });
    if (points.empty()) continue;
    blocks.push_back({.attempt = rows.Integer(0), .points = std::move(points)});
  }
  return blocks;
}

}  // namespace reprise
