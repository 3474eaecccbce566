#include <algorithm>
#include <span>
#include <utility>

#include "server/query/answers.h"
#include "server/query/order.h"
#include "server/query/row.h"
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
  if (std::ranges::count(passing, true) == 0) return {};
  if (request.has_deleted()) KeepDeleted(db, passing, request.deleted());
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

// Finds the first runs after a page token, which is the row of the last run sent. Each key of the
// order is read only for the runs that the keys before it leave tied.
class Ranking {
 public:
  Ranking(Connection& db, const v1::SearchRunsRequest& request)
      : db_(db), request_(request), ids_(IdBound(db)) {
    for (const auto& order : request.order()) columns_.push_back(FindExactColumn(db, order.key()));
  }

  std::vector<int64_t> First(size_t wanted) {
    const bool resumes = !request_.page_token().empty();
    if (resumes) token_ = RowOfPageToken(request_.page_token(), request_.order_size());
    wanted_ = wanted;
    Take(MatchingRuns(db_, request_), 0, resumes);
    return std::exchange(taken_, {});
  }

  std::string TokenAt(int64_t id) const {
    v1::Row row;
    row.set_id(id);
    for (const std::optional<KeyColumn>& column : columns_)
      *row.add_cells() = ToCell(column ? ReadValue(db_, id, *column) : Value());
    return ToPageToken(row);
  }

 private:
  // These runs are tied on the keys before this one, and perhaps with the token too.
  void Take(std::vector<int64_t> ids, int key, bool with_token) {
    if (ids.empty() || taken_.size() == wanted_) return;
    if (key == request_.order_size() || (ids.size() == 1 && !with_token)) {
      if (with_token) std::erase_if(ids, [&](int64_t id) { return id >= token_.id(); });
      const auto end = ids.begin() + std::min(ids.size(), wanted_ - taken_.size());
      std::ranges::partial_sort(ids, end, std::greater());
      taken_.insert(taken_.end(), ids.begin(), end);
      return;
    }
    const auto before = [descending = request_.order(key).descending()](const Value& a,
                                                                        const Value& b) {
      return std::is_lt(CompareInOrder(a, b, descending));
    };
    std::vector<Place> places = PlacesOf(ids, columns_[key]);
    // Passes over the leading places up to this value, and takes those that have it.
    const auto take_ties = [&](const Value& value, std::span<Place>& rest, bool of_token) {
      std::vector<int64_t> ties;
      for (; !rest.empty() && !before(value, rest[0].value); rest = rest.subspan(1)) {
        if (!before(rest[0].value, value)) ties.push_back(rest[0].id);
      }
      Take(std::move(ties), key + 1, of_token);
    };
    // Moves those up to a value to the front, and gives their number.
    const auto gather = [&](std::span<Place> some, const Value& last) {
      const auto reached = [&](const Place& place) { return !before(last, place.value); };
      return some.size() - std::ranges::partition(some, reached).size();
    };
    std::span<Place> rest = places;
    if (with_token) {
      const Value value = FromCell(token_.cells(key));
      gather(rest, value);
      take_ties(value, rest, true);
    }
    if (const size_t room = wanted_ - taken_.size(); room < rest.size()) {
      std::ranges::partial_sort(rest, rest.begin() + room + 1, before, &Place::value);
      // The rest of the last value's runs compete for the page as well.
      rest = rest.first(room + gather(rest.subspan(room), Value(rest[room].value)));
    } else {
      std::ranges::sort(rest, before, &Place::value);
    }
    while (!rest.empty()) take_ties(rest[0].value, rest, false);
  }

  std::vector<Place> PlacesOf(const std::vector<int64_t>& ids,
                              const std::optional<KeyColumn>& column) const {
    constexpr size_t kRowsALookup = 16;  // A scan reads about as many in the same time.
    const bool few = ids.size() * kRowsALookup < ids_;
    std::vector<Place> places;
    places.reserve(ids.size());
    for (const int64_t id : ids)
      places.push_back({.value = column && few ? ReadValue(db_, id, *column) : Value(), .id = id});
    if (!column || few) return places;
    std::vector<Place*> by_id(ids_);
    for (Place& place : places) by_id[place.id] = &place;
    for (Rows rows = db_.Query(column->values, column->argument); rows.Next();) {
      if (Place* const place = by_id.at(rows.Integer(0))) place->value = rows.Any(1);
    }
    return places;
  }

  Connection& db_;
  const v1::SearchRunsRequest& request_;
  size_t ids_;  // One more than the greatest.
  std::vector<std::optional<KeyColumn>> columns_;
  v1::Row token_;
  size_t wanted_ = 0;
  std::vector<int64_t> taken_;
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
  const std::vector<int64_t> ids = ranking.First(page_size + 1);
  const size_t sent = FillPage(ids, page_size, [&](int64_t id) {
    return (*response.add_runs() = Flatten(db, id)).ByteSizeLong();
  });
  if (sent < ids.size()) response.set_next_page_token(ranking.TokenAt(ids[sent - 1]));
  return response;
}

}  // namespace reprise
