#include <fmt/format.h>

#include "client/commands/command.h"
#include "client/commands/follow.h"
#include "client/output/format.h"
#include "client/output/json.h"

namespace reprise {
namespace {

class LogsCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "logs", "Print a run's log, with its sample reports",
                             "reprise logs 7 -f\n"
                             "reprise logs 7 --reports");
    AddRun(*verb, run_);
    AddFollow(*verb, follow_);
    verb->add_flag("--reports", reports_only_, "Print only the sample reports");
    verb->add_flag("--all", all_, "Include reports that a resume has superseded");
    AddJson(*verb, json_)->description("Print a JSON array, or with -f a line of JSON each");
    return verb;
  }

  int Run() override {
    if (follow_) {
      v1::WatchRunRequest request;
      request.set_omit_points(true);
      return Follow(client(), client().Get(run_).id(), request, [&](const auto& response) {
        for (const v1::Event& event : response.events()) Print(event);
        std::fflush(stdout);
      });
    }
    v1::ListEventsRequest request;
    request.set_run(run_);
    request.set_include_superseded(all_);
    client().ListEvents(request, [&](const v1::Event& event) { Print(event); });
    if (json_) array_.Finish();
    return 0;
  }

 private:
  void Print(const v1::Event& event) {
    const std::string text = DescribeEvent(event);
    if (text.empty() || (reports_only_ && !event.has_report())) return;
    if (!json_) {
      fmt::print("{}  {}\n", FormatTime(event.time_ms()), text);
    } else if (follow_) {
      fmt::print("{}\n", ToJson(event));
    } else {
      array_.Add(ToJson(event));
    }
  }

  std::string run_;
  bool follow_ = false;
  bool reports_only_ = false;
  bool all_ = false;
  bool json_ = false;
  JsonArrayPrinter array_;
};

}  // namespace

std::unique_ptr<Command> MakeLogs() { return std::make_unique<LogsCommand>(); }

}  // namespace reprise
