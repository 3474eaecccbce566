#include <fmt/format.h>

#include "client/commands/command.h"

namespace reprise {
namespace {

class RestoreCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "restore", "Bring deleted runs back", "reprise restore 7");
    AddRuns(*verb, runs_);
    return verb;
  }

  int Run() override {
    const bool fine = ForEachRun(runs_, [&](const std::string& run) {
      fmt::print(stderr, "run {} restored\n", client().Restore(run).id());
    });
    return fine ? 0 : 1;
  }

 private:
  std::vector<std::string> runs_;
};

}  // namespace

std::unique_ptr<Command> MakeRestore() { return std::make_unique<RestoreCommand>(); }

}  // namespace reprise
