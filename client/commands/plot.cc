#include <fmt/format.h>
#include <unistd.h>

#include <optional>

#include "client/api/drawn_curve.h"
#include "client/commands/command.h"
#include "client/output/chart/chart.h"
#include "client/output/file.h"
#include "client/output/format.h"
#include "client/output/json.h"
#include "client/output/terminal.h"
#include "common/text/printable.h"
#include "core/base/error.h"

namespace reprise {
namespace {

// The losses of one run, or one loss of several, or else whatever the first has.
std::vector<std::string> UsualMetrics(const std::vector<v1::Run>& runs) {
  std::vector<std::string> names;
  for (const char* name : {"train/loss", "val/loss", "loss", "train_loss", "val_loss"}) {
    const auto has_it = [&](const v1::Run& run) { return run.metrics().contains(name); };
    if (std::ranges::any_of(runs, has_it)) names.emplace_back(name);
  }
  const auto validated =
      std::ranges::find_if(names, [](const std::string& name) { return name.starts_with("val"); });
  if (runs.size() > 1 && validated != names.end()) return {*validated};
  if (!names.empty()) return names;
  if (runs[0].metrics().empty())
    throw Error(Code::kNotFound, "run {} has no points yet", runs[0].id());
  return {Sorted(runs[0].metrics()).begin()->first};
}

class PlotCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "plot", "Draw runs' curves, in the terminal or as SVG",
                             "reprise plot 7\n"
                             "reprise plot 7 8 --metric train/loss --log --smooth 0.9 -o loss.svg");
    AddRuns(*verb, runs_);
    verb->add_option("-m,--metric", metrics_,
                     "A metric to draw; repeat it for more (default: the loss)")
        ->allow_extra_args(false)
        ->check(CheckUtf8)
        ->type_name("NAME");
    verb->add_flag("--log", chart_.log_scale, "Use a logarithmic scale");
    verb->add_option("--smooth", chart_.smoothing,
                     "The weight of the past in a moving average, from 0 to 0.999")
        ->check(CLI::Range(0.0, 0.999).description(""))
        ->type_name("WEIGHT");
    verb->add_option("--min-step", min_step_, "Leave out earlier steps");
    verb->add_option("--max-step", max_step_, "Leave out later steps");
    CLI::Option* const json = AddJson(*verb, json_);
    verb->add_option("-o,--output", file_, "Write an SVG file")
        ->type_name("FILE.svg")
        ->excludes(json);
    return verb;
  }

  int Run() override {
    if (std::filesystem::path(file_).has_extension() && !file_.ends_with(".svg")) {
      throw Invalid("plots are written as SVG, so give a name that ends in .svg");
    }
    std::vector<v1::Run> runs;
    runs.reserve(runs_.size());
    for (const std::string& run : runs_) runs.push_back(client().Get(run));
    if (metrics_.empty()) metrics_ = UsualMetrics(runs);
    for (const std::string& metric : metrics_) AddCurves(runs, metric);
    if (json_) {
      PrintJsonArray(chart_.curves);
    } else if (file_.empty()) {
      const TerminalSize size = SizeOf(STDOUT_FILENO);
      fmt::print("{}", DrawAsText(chart_, size.columns, size.rows, TakesEscapes(STDOUT_FILENO)));
    } else {
      ReplaceFile(file_, [&](std::ostream& out) { out << DrawAsSvg(chart_); });
      fmt::print(stderr, "wrote {}\n", Printable(file_));
    }
    return 0;
  }

 private:
  void AddCurves(const std::vector<v1::Run>& runs, const std::string& metric) {
    const auto has_it = [&](const v1::Run& run) { return run.metrics().contains(metric); };
    v1::ReadCurveRequest request;
    request.set_metric(metric);
    if (min_step_) request.set_min_step(*min_step_);
    if (max_step_) request.set_max_step(*max_step_);
    for (const v1::Run& run : runs) {
      // Where no run has it, the server names the nearest.
      if (!has_it(run) && std::ranges::any_of(runs, has_it)) {
        fmt::print(stderr, "run {} has no {}\n", run.id(), Printable(metric));
        continue;
      }
      request.set_run(std::to_string(run.id()));
      auto [buckets, numbered] = ReadDrawnCurve(client(), request);
      chart_.curves.push_back({run.id(), run.name(), metric, std::move(buckets), numbered});
    }
  }

  std::vector<std::string> runs_;
  std::vector<std::string> metrics_;
  std::optional<int64_t> min_step_;
  std::optional<int64_t> max_step_;
  std::string file_;
  bool json_ = false;
  Chart chart_;
};

}  // namespace

std::unique_ptr<Command> MakePlot() { return std::make_unique<PlotCommand>(); }

}  // namespace reprise
