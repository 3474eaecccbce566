#include <fmt/format.h>

#include "client/commands/command.h"
#include "client/output/json.h"
#include "common/text/printable.h"
#include "common/text/run_state.h"

namespace reprise {
namespace {

class WaitCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb =
        AddVerb(app, "wait", "Block until runs are at rest; exit with 0 only if all succeeded",
                "reprise wait 7 8 && reprise export 7 -o model.safetensors");
    AddRuns(*verb, runs_);
    AddJson(*verb, json_);
    return verb;
  }

  int Run() override {
    // A mistyped run is reported at once, and not after hours of waiting for the others.
    for (std::string& run : runs_) run = std::to_string(client().Get(run).id());
    bool all_succeeded = true;
    JsonArrayPrinter array;
    for (const std::string& id : runs_) {
      const v1::Run run = client().Wait(id);
      all_succeeded = all_succeeded && run.state() == v1::RUN_STATE_SUCCEEDED;
      fmt::print(stderr, "run {} {}: {}\n", id, StateName(run.state()),
                 PrintableLines(run.reason()));
      if (json_) array.Add(ToJson(run));
    }
    if (json_) array.Finish();
    return all_succeeded ? 0 : 1;
  }

 private:
  std::vector<std::string> runs_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeWait() { return std::make_unique<WaitCommand>(); }

}  // namespace reprise
