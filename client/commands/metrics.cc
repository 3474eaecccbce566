#include <fmt/format.h>

#include "client/commands/command.h"
#include "client/output/file.h"
#include "client/output/format.h"
#include "client/output/json.h"
#include "client/output/table.h"
#include "client/output/tensorboard.h"
#include "common/text/printable.h"

namespace reprise {
namespace {

class MetricsCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "metrics", "Print every point of a run's metrics",
                             "reprise metrics 7 val/loss val/accuracy\n"
                             "reprise metrics 7 --csv > points.csv\n"
                             "reprise metrics 7 --tensorboard logs && tensorboard --logdir logs");
    AddRun(*verb, run_);
    verb->add_option("NAME", names_, "The metrics (default: all)")->check(CheckUtf8)->type_name("");
    verb->add_flag("--all", all_, "Include points that a resume has superseded, and mark them");
    AddJsonOrCsv(*verb, json_, csv_);
    verb->add_option("--tensorboard", folder_, "Write a TensorBoard event file under this folder")
        ->type_name("FOLDER")
        ->excludes("--json")
        ->excludes("--csv")
        ->excludes("--all");
    return verb;
  }

  int Run() override {
    const v1::Run run = client().Get(run_);
    v1::ReadMetricsRequest request;
    request.set_run(std::to_string(run.id()));
    request.mutable_names()->Add(names_.begin(), names_.end());
    request.set_include_superseded(all_);
    if (!folder_.empty()) return WriteEventFile(run, request);
    for (const auto& [name, value] : run.metrics())
      name_width_ = std::max(name_width_, name.size());
    client().ReadMetrics(request, [&](const v1::Series& series) {
      if (json_) return PrintJson(series);
      PrintHeaderOnce();
      csv_ ? PrintCsv(series) : PrintText(series);
    });
    json_ ? array_.Finish() : PrintHeaderOnce();
    return 0;
  }

 private:
  int WriteEventFile(const v1::Run& run, const v1::ReadMetricsRequest& request) {
    const std::filesystem::path file = folder_ / EventFileName(run);
    std::filesystem::create_directories(file.parent_path());
    ReplaceFile(file, [&](std::ostream& out) {
      EventWriter writer(out, run.create_time_ms());
      client().ReadMetrics(request, [&](const v1::Series& series) { writer.Add(series); });
    });
    fmt::print(stderr, "wrote {}\n", Printable(file.string()));
    return 0;
  }

  // Points are printed as they come, so a series of any length takes little memory.
  void PrintHeaderOnce() {
    if (std::exchange(has_header_, true)) return;
    if (csv_) {
      fmt::print("name,step,value,time{}\n", all_ ? ",attempt,superseded" : "");
    } else {
      fmt::print("{:{}}  {:>9}  {:>14}  time\n", "name", name_width_, "step", "value");
    }
  }

  void PrintText(const v1::Series& series) const {
    const std::string name = Printable(series.name());
    for (int i = 0; i < series.steps_size(); ++i) {
      fmt::print("{:{}}  {:9}  {:14.8g}  {}{}\n", name, name_width_, series.steps(i),
                 series.values(i), FormatTime(series.times_ms(i)),
                 series.superseded() ? "  superseded" : "");
    }
  }

  void PrintCsv(const v1::Series& series) const {
    const std::string name = CsvText(series.name());
    const std::string marks =
        all_ ? fmt::format(",{},{}", series.attempt(), series.superseded()) : "";
    for (int i = 0; i < series.steps_size(); ++i) {
      fmt::print("{},{},{},{}{}\n", name, series.steps(i), series.values(i),
                 FormatSeconds(series.times_ms(i)), marks);
    }
  }

  void PrintJson(const v1::Series& series) {
    const std::string name = JsonString(series.name());
    const std::string marks = all_ ? fmt::format(R"(,"attempt":{},"superseded":{})",
                                                 series.attempt(), series.superseded())
                                   : "";
    for (int i = 0; i < series.steps_size(); ++i) {
      array_.Add(fmt::format(
          "{{{}{}}}", JsonPointMembers(name, series.steps(i), series.values(i), series.times_ms(i)),
          marks));
    }
  }

  std::string run_;
  std::vector<std::string> names_;
  std::string folder_;
  bool all_ = false;
  bool json_ = false;
  bool csv_ = false;
  size_t name_width_ = 4;
  bool has_header_ = false;
  JsonArrayPrinter array_;
};

}  // namespace

std::unique_ptr<Command> MakeMetrics() { return std::make_unique<MetricsCommand>(); }

}  // namespace reprise
