#include <fmt/format.h>

#include "client/commands/command.h"
#include "common/text/printable.h"
#include "common/text/run_state.h"

namespace reprise {
namespace {

class StopCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb =
        AddVerb(app, "stop", "Store a snapshot at the next step, then stop", "reprise stop 7 8");
    AddRuns(*verb, runs_);
    verb->add_flag("--now", now_, "Skip the snapshot; a resume repeats the steps since the last");
    return verb;
  }

  int Run() override {
    // All are told first, so that they store their snapshots side by side.
    std::vector<std::string> ids;
    const bool fine = ForEachRun(runs_, [&](const std::string& run) {
      ids.push_back(std::to_string(client().Stop(run, now_).id()));
    });
    for (const std::string& id : ids) {
      const v1::Run run = client().Wait(id);
      if (run.state() == v1::RUN_STATE_STOPPED) {
        fmt::print(stderr, "run {0} stopped: {1}; `reprise resume {0}` continues it\n", id,
                   PrintableLines(run.reason()));
      } else {
        fmt::print(stderr, "run {} has already {}\n", id, StateName(run.state()));
      }
    }
    return fine ? 0 : 1;
  }

 private:
  std::vector<std::string> runs_;
  bool now_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeStop() { return std::make_unique<StopCommand>(); }

}  // namespace reprise
