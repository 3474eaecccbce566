#include <algorithm>

#include "common/rpc/protocol.h"
#include "server/query/answers.h"
#include "server/query/column.h"
#include "server/query/order.h"
#include "server/runs/page.h"
#include "server/store/experiment_table.h"
#include "server/store/metric_table.h"
#include "server/store/run_table.h"
#include "server/store/setting_table.h"

namespace reprise {
namespace {

v1::FlatRun Flatten(Connection& db, int64_t id) {
  v1::FlatRun flat;
  v1::Run& run = *flat.mutable_run() = LoadRun(db, id).run;
  run.clear_spec();
  if (!run.outside()) *run.mutable_parameters() = LoadSettingTexts(db, id);
  flat.set_experiment_id(FindExperiment(db, run.experiment()).value_or(0));
  v1::PointBatch& points = *flat.mutable_last_points();
  for (const SeriesInfo& series : LoadSeries(db, id)) {
    if (series.visible.count == 0) continue;
    points.add_name_indexes(points.names_size());
    points.add_names(series.name);
    points.add_steps(series.last.step);
    points.add_values(series.last.value);
    points.add_times_ms(series.last.time_ms);
  }
  return flat;
}

std::vector<int64_t> MatchingRuns(Connection& db, const v1::SearchRunsRequest& request) {
  RunSet passing = SelectRuns(db, request.filter(), /*lenient=*/true).runs;
  if (request.has_deleted()) {
    for (const int64_t id :
         db.Integers("SELECT id FROM runs WHERE deleted = ?", !request.deleted())) {
      passing.at(id) = false;
    }
  }
  std::vector<int64_t> ids;
  const auto take = [&](const std::vector<int64_t>& candidates) {
    for (const int64_t id : candidates) {
      if (passing.at(id)) ids.push_back(id);
      passing[id] = false;
    }
  };
  if (request.experiment_ids().empty()) take(db.Integers("SELECT id FROM runs"));
  for (const int64_t experiment : request.experiment_ids()) take(RunsOfExperiment(db, experiment));
  return ids;
}

// Runs with their values for each key of an order. A page token is the row of the last run sent.
class Ranking {
 public:
  Ranking(Connection& db, const v1::SearchRunsRequest& request)
      : order_(request.order()), ids_(MatchingRuns(db, request)) {
    values_.resize(ids_.size() * order_.size());
    std::ranges::sort(ids_);
    for (int key = 0; key < order_.size() && !ids_.empty(); ++key) {
      const std::optional<Column> column = FindExactColumn(db, order_[key].key());
      if (!column) continue;
      for (Rows rows = db.Query(column->values, column->argument); rows.Next();) {
        const int64_t id = rows.Integer(0);
        const auto found = std::ranges::lower_bound(ids_, id);
        if (found == ids_.end() || *found != id) continue;
        if (Value value = rows.Any(1); HasRank(value))
          values_[(found - ids_.begin()) * order_.size() + key] = std::move(value);
      }
    }
  }

  // The indexes of the first runs after a page token.
  std::vector<size_t> After(const std::string& token, size_t limit) {
    const size_t runs = ids_.size();
    if (!token.empty()) AddPlace(token);
    std::vector<size_t> indexes;
    for (size_t i = 0; i < runs; ++i) {
      if (token.empty() || Before(runs, i)) indexes.push_back(i);
    }
    const auto end = indexes.begin() + std::min(limit, indexes.size());
    std::ranges::partial_sort(indexes, end, [&](size_t a, size_t b) { return Before(a, b); });
    return {indexes.begin(), end};
  }

  int64_t IdAt(size_t index) const { return ids_[index]; }

  std::string TokenAt(size_t index) const {
    v1::Row row;
    row.set_id(ids_[index]);
    for (int key = 0; key < order_.size(); ++key) *row.add_cells() = ToCell(At(index, key));
    return ToPageToken(row);
  }

 private:
  const Value& At(size_t index, int key) const { return values_[index * order_.size() + key]; }

  void AddPlace(const std::string& token) {
    const v1::Row row = RowOfPageToken(token, order_.size());
    ids_.push_back(row.id());
    for (const v1::Cell& cell : row.cells()) values_.push_back(FromCell(cell));
  }

  bool Before(size_t a, size_t b) const {
    for (int key = 0; key < order_.size(); ++key) {
      const Value& ours = At(a, key);
      const Value& theirs = At(b, key);
      if (ours == theirs) continue;
      if (!HasRank(ours) || !HasRank(theirs)) return HasRank(ours);
      if (ours.index() != theirs.index()) return ours.index() < theirs.index();
      return (ours > theirs) == order_[key].descending();
    }
    return ids_[a] > ids_[b];
  }

  const google::protobuf::RepeatedPtrField<v1::SearchRunsRequest::Order>& order_;
  std::vector<int64_t> ids_;
  std::vector<Value> values_;  // Run by run.
};

}  // namespace

v1::SearchRunsResponse SearchRuns(Connection& db, const v1::SearchRunsRequest& request) {
  constexpr int kMostKeys = 20;
  v1::SearchRunsResponse response;
  if (request.has_id()) {
    *response.add_runs() = Flatten(db, request.id());
    return response;
  }
  if (request.order_size() > kMostKeys) throw Invalid("an order has at most {} keys", kMostKeys);
  const size_t page_size = PageSize(request);
  Ranking ranking(db, request);
  const std::vector<size_t> indexes = ranking.After(request.page_token(), page_size + 1);
  size_t bytes = 0;
  for (size_t i = 0; i < indexes.size(); ++i) {
    if (i == page_size || bytes > kPayloadBytes) {
      response.set_next_page_token(ranking.TokenAt(indexes[i - 1]));
      break;
    }
    bytes += (*response.add_runs() = Flatten(db, ranking.IdAt(indexes[i]))).ByteSizeLong();
  }
  return response;
}

}  // namespace reprise
