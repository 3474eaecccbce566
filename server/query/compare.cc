#include <algorithm>
#include <map>
#include <set>

#include "common/rpc/protocol.h"
#include "server/query/answers.h"
#include "server/query/row.h"
#include "server/store/metric_table.h"
#include "server/store/run_table.h"

namespace reprise {

v1::CompareRunsResponse CompareRuns(Connection& db, const v1::CompareRunsRequest& request) {
  constexpr int kMostRuns = 100;
  if (request.runs().empty() || request.runs_size() > kMostRuns)
    throw Invalid("give 1 to {} runs to compare", kMostRuns);
  std::vector<int64_t> ids;
  std::map<std::string, std::vector<Value>> settings;
  std::set<std::string> metrics;
  for (const std::string& reference : request.runs()) {
    const int64_t id = ids.emplace_back(FindRun(db, reference));
    for (Rows rows = db.Query(
             "SELECT name, value FROM settings JOIN setting_names ON id = name_id WHERE run_id = ?",
             id);
         rows.Next();) {
      settings[rows.Text(0)].push_back(rows.Any(1));
    }
    for (const SeriesInfo& series : LoadSeries(db, id)) metrics.insert(series.name);
  }

  std::vector<KeyColumn> columns = {RequireColumn(db, "name"), RequireColumn(db, "state")};
  for (const auto& [name, values] : settings) {
    if (request.all_settings() || std::ranges::count(values, values[0]) != std::ssize(ids)) {
      columns.push_back(SettingColumn(db, name));
    }
  }
  for (const std::string& name : metrics) columns.push_back(MetricColumn(db, name));

  v1::CompareRunsResponse response;
  for (const KeyColumn& column : columns) *response.add_columns() = column.key;
  size_t bytes = response.ByteSizeLong();
  for (const int64_t id : ids) {
    bytes += (*response.add_rows() = ReadRow(db, id, columns)).ByteSizeLong();
    if (bytes > kPayloadBytes) {
      throw Invalid("the comparison takes more than {} bytes; compare fewer runs", kPayloadBytes);
    }
  }
  return response;
}

}  // namespace reprise
