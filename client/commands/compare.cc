#include <fmt/format.h>

#include "client/commands/command.h"
#include "client/output/json.h"
#include "client/output/table.h"

namespace reprise {
namespace {

// A row for each key, and a column for each run. For people, a gap comes before each kind of key.
OutputTable SideBySide(const v1::CompareRunsResponse& comparison, bool gaps) {
  std::vector<std::string> header = {"id"};
  for (const v1::Row& run : comparison.rows()) header.push_back(std::to_string(run.id()));
  OutputTable table(header);
  for (int i = 0; i < comparison.columns_size(); ++i) {
    const v1::Key& key = comparison.columns(i);
    if (gaps && i > 0 && key.kind() != comparison.columns(i - 1).kind())
      table.AddRow(std::vector<Cell>(header.size()));
    std::vector row = {Cell::Text(key.name(), SIZE_MAX)};
    for (const v1::Row& run : comparison.rows()) {
      // Never cut short, which could hide the difference.
      Cell& cell = row.emplace_back(Cell::Of(key, run.cells(i), SIZE_MAX));
      if (cell.shown.empty()) cell.shown = "-";
    }
    table.AddRow(std::move(row));
  }
  return table;
}

class CompareCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb =
        AddVerb(app, "compare", "Show the settings in which runs differ, and their metrics",
                "reprise compare 7 8 12");
    AddRuns(*verb, runs_);
    verb->add_flag("--all", all_, "Also show the settings on which they agree");
    AddJsonOrCsv(*verb, json_, csv_);
    return verb;
  }

  int Run() override {
    v1::CompareRunsRequest request;
    request.mutable_runs()->Add(runs_.begin(), runs_.end());
    request.set_all_settings(all_);
    const v1::CompareRunsResponse comparison = client().Compare(request);
    if (json_) {
      PrintJsonArray(comparison.rows(), comparison.columns());
    } else {
      const OutputTable table = SideBySide(comparison, /*gaps=*/!csv_);
      fmt::print("{}", csv_ ? table.ToCsv() : table.ToText());
    }
    return 0;
  }

 private:
  std::vector<std::string> runs_;
  bool all_ = false;
  bool json_ = false;
  bool csv_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeCompare() { return std::make_unique<CompareCommand>(); }

}  // namespace reprise
