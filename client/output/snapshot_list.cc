#include "client/output/snapshot_list.h"

#include <fmt/ranges.h>

#include <set>

#include "client/output/format.h"

namespace reprise {
namespace {

std::string Marks(const v1::SnapshotInfo& snapshot) {
  std::vector<const char*> marks;
  if (snapshot.latest()) marks.push_back("latest");
  if (snapshot.best()) marks.push_back("best");
  if (snapshot.pinned()) marks.push_back("pinned");
  if (snapshot.superseded()) marks.push_back("superseded");
  return fmt::format("{}", fmt::join(marks, " "));
}

}  // namespace

OutputTable SnapshotTable(const std::vector<v1::SnapshotInfo>& snapshots) {
  std::set<std::string> names;
  for (const v1::SnapshotInfo& snapshot : snapshots) {
    for (const auto& [name, value] : snapshot.summary().metrics()) names.insert(name);
  }
  std::vector<std::string> columns = {"step", "epoch"};
  columns.insert(columns.end(), names.begin(), names.end());
  columns.insert(columns.end(), {"size", "stored", "marks"});
  OutputTable table(columns);
  for (const v1::SnapshotInfo& snapshot : snapshots) {
    const v1::SnapshotSummary& summary = snapshot.summary();
    std::vector row = {Cell::Integer(summary.step()), Cell::Integer(summary.epoch())};
    for (const std::string& name : names) {
      row.push_back(summary.metrics().contains(name) ? Cell::Figure(summary.metrics().at(name))
                                                     : Cell());
    }
    row.push_back(Cell::Size(snapshot.size()));
    row.insert(row.end(), {Cell::Time(snapshot.create_time_ms()), Cell::Text(Marks(snapshot))});
    table.AddRow(std::move(row));
  }
  return table;
}

}  // namespace reprise
