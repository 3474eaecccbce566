#include <fmt/format.h>

#include <optional>

#include "client/commands/command.h"
#include "client/output/format.h"
#include "client/output/json.h"
#include "client/output/table.h"
#include "common/text/run_state.h"

namespace reprise {
namespace {

constexpr int64_t kDefaultRows = 50;

// A metric at the best snapshot, or else its last value.
Cell MetricCell(const v1::Run& run, const std::string& name) {
  for (const auto* figures : {&run.best(), &run.metrics()}) {
    if (figures->contains(name)) return Cell::Figure(figures->at(name));
  }
  return {};
}

Table RunTable(const std::vector<v1::Run>& runs) {
  const std::vector<std::string> metrics = {"val/loss", "val/accuracy", "val/r2"};
  std::vector<std::string> columns = {"id", "name", "state", "step", "epoch"};
  columns.insert(columns.end(), metrics.begin(), metrics.end());
  columns.emplace_back("created");
  Table table(columns);
  for (const v1::Run& run : runs) {
    std::vector row = {Cell::Integer(run.id()), Cell::Text(run.name()),
                       Cell::Text(StateName(run.state())), Cell::Integer(run.step()),
                       Cell::Integer(run.epoch())};
    for (const std::string& name : metrics) row.push_back(MetricCell(run, name));
    row.push_back(Cell::Time(run.create_time_ms()));
    table.AddRow(std::move(row));
  }
  return table;
}

class ListCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "list", "List runs, newest first",
                             "reprise list\n"
                             "reprise list --limit 5 --json");
    verb->add_option("--limit", limit_,
                     "The most runs to list; 0 for all (default: 50, and all with --json or --csv)")
        ->check(CLI::Range(int64_t{0}, int64_t{1} << 40).description(""));
    verb->add_flag("--deleted", deleted_, "List the deleted runs instead");
    AddJsonOrCsv(*verb, json_, csv_);
    return verb;
  }

  int Run() override {
    v1::ListRunsRequest request;
    request.set_deleted(deleted_);
    if (json_) {
      JsonArrayPrinter array;
      client().ListRuns(request, limit_.value_or(0),
                        [&](const auto& run) { array.Add(ToJson(run)); });
      array.Finish();
      return 0;
    }
    std::vector<v1::Run> runs;
    const bool abridged = !limit_ && !csv_;
    client().ListRuns(request, abridged ? kDefaultRows + 1 : limit_.value_or(0),
                      [&](const v1::Run& run) { runs.push_back(run); });
    const bool more = abridged && runs.size() > kDefaultRows;
    if (more) runs.pop_back();
    if (csv_) {
      fmt::print("{}", RunTable(runs).ToCsv());
    } else if (runs.empty()) {
      fmt::print(stderr, "{}\n",
                 deleted_ ? "no deleted runs" : "no runs yet; `reprise submit SPEC` queues one");
    } else {
      fmt::print("{}", RunTable(runs).ToText());
      std::fflush(stdout);
      if (more) fmt::print(stderr, "there are older runs; `--limit 0` lists all\n");
    }
    return 0;
  }

 private:
  std::optional<int64_t> limit_;
  bool deleted_ = false;
  bool json_ = false;
  bool csv_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeList() { return std::make_unique<ListCommand>(); }

}  // namespace reprise
