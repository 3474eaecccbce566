#include <fmt/format.h>

#include "client/commands/command.h"

namespace reprise {
namespace {

class DeleteCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "delete", "Hide runs; `restore` undoes it until the next `gc`",
                             "reprise delete 7 8");
    AddRuns(*verb, runs_);
    return verb;
  }

  int Run() override {
    const bool fine = ForEachRun(runs_, [&](const std::string& run) {
      fmt::print(stderr, "run {0} deleted; `reprise restore {0}` undoes this until `reprise gc`\n",
                 client().Delete(run).id());
    });
    return fine ? 0 : 1;
  }

 private:
  std::vector<std::string> runs_;
};

}  // namespace

std::unique_ptr<Command> MakeDelete() { return std::make_unique<DeleteCommand>(); }

}  // namespace reprise
