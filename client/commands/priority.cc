#include <fmt/format.h>

#include "client/commands/command.h"

namespace reprise {
namespace {

class PriorityCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "priority", "Change a run's priority",
                             "reprise priority 7 10\n"
                             "reprise priority 7 -1");
    AddRun(*verb, run_);
    verb->add_option("N", priority_, "A higher one goes first, and preempts a lower one")
        ->required()
        ->type_name("");
    return verb;
  }

  int Run() override {
    v1::UpdateRunRequest request;
    request.set_run(run_);
    request.set_priority(priority_);
    const v1::Run run = client().Update(request);
    fmt::print(stderr, "run {} has priority {}\n", run.id(), run.priority());
    return 0;
  }

 private:
  std::string run_;
  int64_t priority_ = 0;
};

}  // namespace

std::unique_ptr<Command> MakePriority() { return std::make_unique<PriorityCommand>(); }

}  // namespace reprise
