#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "client/commands/command.h"
#include "client/output/format.h"
#include "client/output/json.h"
#include "client/output/snapshot_list.h"
#include "common/text/printable.h"
#include "common/text/run_state.h"
#include "common/text/tags.h"
#include "core/base/error.h"
#include "core/spec/print.h"

namespace reprise {
namespace {

void PrintField(const char* label, const std::string& value) {
  if (!value.empty()) fmt::print("{:12}{}\n", label, value);
}

void PrintOverview(const v1::Run& run) {
  const v1::TrainingPlan& plan = run.plan();
  PrintField("run", fmt::format("{}  {}", run.id(), Printable(run.name())));
  PrintField("experiment", Printable(run.experiment()));
  PrintField("tags", Printable(fmt::format("{}", fmt::join(ShownTags(run), ", "))));
  PrintField("notes", absl::StrReplaceAll(PrintableLines(run.notes()), {{"\n", "\n            "}}));
  PrintField("state", fmt::format("{}: {}", StateName(run.state()), PrintableLines(run.reason())));
  if (run.priority() != 0) PrintField("priority", std::to_string(run.priority()));
  for (const int64_t other : run.after()) PrintField("after", fmt::format("run {}", other));
  if (run.has_trial()) {
    PrintField("sweep",
               fmt::format("{}, as trial {}", run.trial().sweep_id(), run.trial().number()));
  }
  if (run.outside()) PrintField("progress", fmt::format("step {}, trained elsewhere", run.step()));
  if (run.has_quiet_since_ms()) PrintField("quiet since", FormatTime(run.quiet_since_ms()));
  for (const auto& [label, key] :
       {std::pair("nested in", "mlflow.parentRunId"), std::pair("script", "mlflow.source.name"),
        std::pair("commit", "mlflow.source.git.commit"), std::pair("user", "mlflow.user")}) {
    if (run.keyed_tags().contains(key)) PrintField(label, Printable(run.keyed_tags().at(key)));
  }
  if (run.has_plan()) {
    PrintField("progress",
               fmt::format("step {} of {}, epoch {}", run.step(), plan.total_steps(), run.epoch()));
    PrintField("model", FormatCount(plan.parameter_count()) + " parameters");
    PrintField("rows",
               fmt::format("{} train, {} validation, {} test", FormatCount(plan.train_rows()),
                           FormatCount(plan.validation_rows()), FormatCount(plan.test_rows())));
  }
  for (const v1::FileFingerprint& file : plan.files()) {
    PrintField("data", fmt::format("{} ({}, {:.12})", Printable(file.path()),
                                   FormatBytes(file.size()), file.hash()));
  }
  PrintField("platform", Printable(plan.platform()));
  if (run.inexact()) PrintField("inexact", "it resumed on another build, platform or thread count");
  PrintField("created", FormatTime(run.create_time_ms()));
  PrintField("elapsed", FormatElapsed(run));
}

std::string ForkPoint(const v1::Parent& parent, const char* preposition = "at") {
  if (!parent.has_step()) return "once the parent has succeeded";
  return fmt::format("{} step {}", preposition, parent.step());
}

void PrintAncestors(Client& client, v1::Run run) {
  constexpr int kMostAncestors = 20;
  for (int shown = 0; shown < kMostAncestors && run.has_parent(); ++shown) {
    const v1::Parent parent = run.parent();
    try {
      run = client.Get(std::to_string(parent.run_id()));
    } catch (const Error& error) {
      if (error.code() != Code::kNotFound) throw;
      run.Clear();
    }
    PrintField(shown == 0 ? "parent" : "its parent",
               fmt::format("run {} {}{} ({})", parent.run_id(), ForkPoint(parent),
                           parent.keep_state() ? ", with its state" : "",
                           run.has_id() ? Printable(run.name()) : "deleted"));
  }
}

void PrintForks(Client& client, const v1::Run& run) {
  constexpr int64_t kMostForks = 20;
  v1::ListRunsRequest request;
  request.set_filter(fmt::format("parent = {}", run.id()));
  client.ListRuns(request, kMostForks, [](const v1::Run& fork) {
    PrintField("fork", fmt::format("run {} {} ({})", fork.id(), ForkPoint(fork.parent(), "from"),
                                   Printable(fork.name())));
  });
}

void PrintFiles(Client& client, const v1::Run& run) {
  const std::vector<v1::FileInfo> files = client.ListFiles(std::to_string(run.id()));
  int64_t bytes = 0;
  for (const v1::FileInfo& file : files) bytes += file.size();
  if (files.empty()) return;
  PrintField("files", fmt::format("{} ({}); `reprise files {}` lists them",
                                  FormatCount(std::ssize(files)), FormatBytes(bytes), run.id()));
}

OutputTable ParameterTable(const v1::Run& run) {
  OutputTable table({"parameter", "value"});
  for (const auto& [name, text] : Sorted(run.parameters()))
    table.AddRow({Cell::Text(name), Cell::Text(text)});
  return table;
}

OutputTable MetricTable(const v1::Run& run) {
  OutputTable table({"metric", "last", fmt::format("best (step {})", run.best_step())});
  for (const auto& [name, value] : Sorted(run.metrics())) {
    table.AddRow({Cell::Text(name), Cell::Figure(value),
                  run.best().contains(name) ? Cell::Figure(run.best().at(name)) : Cell()});
  }
  return table;
}

OutputTable AttemptTable(const v1::Run& run) {
  OutputTable table({"attempt", "from", "to", "started", "host", "build", "outcome"});
  for (const v1::Attempt& attempt : run.attempts()) {
    table.AddRow({Cell::Integer(attempt.number()),
                  attempt.has_plan() ? Cell::Integer(attempt.plan().start_step()) : Cell(),
                  attempt.has_end_step() ? Cell::Integer(attempt.end_step()) : Cell(),
                  Cell::Time(attempt.start_time_ms()), Cell::Text(attempt.host()),
                  Cell::Text(attempt.build()), Cell::Text(attempt.outcome())});
  }
  return table;
}

class ShowCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "show", "Describe a run",
                             "reprise show 7\n"
                             "reprise show 7 --spec > again.yaml");
    AddRun(*verb, run_);
    CLI::Option* const json = AddJson(*verb, json_);
    verb->add_flag("--spec", spec_, "Print its spec as YAML, with every default")->excludes(json);
    return verb;
  }

  int Run() override {
    const v1::Run run = client().Get(run_);
    if (json_) {
      fmt::print("{}\n", ToJson(run));
    } else if (spec_) {
      if (run.outside())
        throw Error(Code::kFailedPrecondition, "run {} is trained elsewhere, so it has no spec",
                    run.id());
      fmt::print("{}", SpecToYaml(run.spec()));
    } else {
      PrintOverview(run);
      PrintAncestors(client(), run);
      PrintForks(client(), run);
      PrintFiles(client(), run);
      if (!run.parameters().empty()) fmt::print("\n{}", ParameterTable(run).ToText());
      if (!run.metrics().empty()) fmt::print("\n{}", MetricTable(run).ToText());
      if (!run.attempts().empty()) fmt::print("\n{}", AttemptTable(run).ToText());
      const auto snapshots = client().ListSnapshots(std::to_string(run.id()));
      if (!snapshots.empty()) fmt::print("\nsnapshots\n{}", SnapshotTable(snapshots).ToText());
    }
    return 0;
  }

 private:
  std::string run_;
  bool json_ = false;
  bool spec_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeShow() { return std::make_unique<ShowCommand>(); }

}  // namespace reprise
