#include <algorithm>

#include "server/query/answers.h"
#include "server/query/order.h"
#include "server/query/row.h"
#include "server/runs/describe.h"
#include "server/runs/page.h"

namespace reprise {
namespace {

constexpr int kMostColumns = 200;

// The metrics by which the first runs of a list are best told apart: the validation figures, or
// else a few of any.
std::vector<std::string> HeadlineMetrics(Connection& db, const std::vector<Place>& places) {
  constexpr size_t kRunsLookedAt = 50;
  constexpr size_t kMostMetrics = 4;
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(places.size(), kRunsLookedAt); ++i) {
    for (std::string& name :
         db.Texts("SELECT name FROM (SELECT name, max(name GLOB 'val*') OVER () AS validated"
                  "  FROM series JOIN metric_names ON id = name_id"
                  "  WHERE run_id = ?1 AND name NOT GLOB 'system/*')"
                  " WHERE name GLOB 'val*' OR (NOT validated AND (SELECT outside FROM runs WHERE "
                  "id = ?1))"
                  " ORDER BY name NOT GLOB '*loss', name NOT GLOB '*/accuracy', name NOT GLOB "
                  "'*/r2', name"
                  " LIMIT 2",
                  places[i].id)) {
      if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
      if (names.size() == kMostMetrics) return names;
    }
  }
  return names;
}

bool AnyIsQuiet(Connection& db, const std::vector<Place>& places) {
  const KeyColumn quiet = RequireColumn(db, "quiet_since");
  const std::string sql = "SELECT 1 FROM (" + quiet.values + ") WHERE id = ?2 AND value";
  return std::ranges::any_of(places, [&](const Place& place) {
    return db.Integer(sql, quiet.argument, place.id).has_value();
  });
}

// What `...` stands for, in the order in which a narrow terminal would keep them.
std::vector<std::string> UsualColumns(Connection& db, std::vector<std::string> asked_about,
                                      const std::vector<Place>& places) {
  constexpr size_t kMostAskedAbout = 20;
  std::vector<std::string> names = {"id", "name", "state"};
  if (AnyIsQuiet(db, places)) names.emplace_back("quiet_since");
  asked_about.resize(std::min(asked_about.size(), kMostAskedAbout));
  names.insert(names.end(), asked_about.begin(), asked_about.end());
  names.emplace_back("step");
  for (const std::string& metric : HeadlineMetrics(db, places))
    names.push_back(MetricColumn(db, metric).key.name());
  names.insert(names.end(), {"created", "tag", "epoch", "duration"});
  return names;
}

std::vector<KeyColumn> ChosenColumns(Connection& db, const v1::ListRunsRequest& request,
                                     std::vector<std::string> filter_keys,
                                     const std::vector<Place>& places) {
  std::vector<KeyColumn> columns;
  if (!request.order_by().empty()) filter_keys.insert(filter_keys.begin(), request.order_by());
  for (const std::string& name : request.columns()) {
    if (name != "...") {
      columns.push_back(RequireColumn(db, name));
      continue;
    }
    for (const std::string& usual : UsualColumns(db, filter_keys, places)) {
      KeyColumn column = RequireColumn(db, usual);
      const std::string& key = column.key.name();
      const auto is_same = [&](const KeyColumn& other) { return other.key.name() == key; };
      if (std::ranges::none_of(columns, is_same) &&
          std::ranges::count(request.columns(), key) == 0) {
        columns.push_back(std::move(column));
      }
    }
  }
  return columns;
}

}  // namespace

v1::ListRunsResponse ListRuns(Connection& db, const v1::ListRunsRequest& request) {
  if (request.columns_size() > kMostColumns)
    throw Invalid("a list has at most {} columns", kMostColumns);
  const int64_t page_size = PageSize(request);
  Selection selection = SelectRuns(db, request.filter());
  const Ordered ordered = OrderRuns(db, std::move(selection.runs), request, page_size + 1);
  const std::vector<KeyColumn> columns =
      ChosenColumns(db, request, std::move(selection.keys), ordered.places);

  v1::ListRunsResponse response;
  if (request.count()) response.set_total_size(ordered.total);
  for (const KeyColumn& column : columns) *response.add_columns() = column.key;
  const size_t sent = FillPage(ordered.places, page_size, [&](const Place& place) {
    return columns.empty() ? (*response.add_runs() = Describe(db, place.id)).ByteSizeLong()
                           : (*response.add_rows() = ReadRow(db, place.id, columns)).ByteSizeLong();
  });
  if (sent < ordered.places.size())
    response.set_next_page_token(ToPageToken(ordered.places[sent - 1]));
  return response;
}

}  // namespace reprise
