#include <fmt/format.h>

#include "client/commands/command.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise {
namespace {

class RenameCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb =
        AddVerb(app, "rename", "Give a run another name, or move it to another experiment",
                "reprise rename 7 wide-cnn\n"
                "reprise rename 7 --experiment ablations");
    AddRun(*verb, run_);
    verb->add_option_function<std::string>(
            "NAME", [&](const std::string& name) { request_.set_name(name); }, "Its new name")
        ->check(CheckUtf8)
        ->type_name("");
    verb->add_option_function<std::string>(
            "--experiment", [&](const std::string& name) { request_.set_experiment(name); },
            "Its new experiment")
        ->check(CheckUtf8);
    return verb;
  }

  int Run() override {
    if (!request_.has_name() && !request_.has_experiment())
      throw Invalid("give a new name, or --experiment");
    request_.set_run(run_);
    const v1::Run run = client().Update(request_);
    fmt::print(stderr, "run {} is {} in the experiment {}\n", run.id(), Quoted(run.name()),
               Quoted(run.experiment()));
    return 0;
  }

 private:
  std::string run_;
  v1::UpdateRunRequest request_;
};

}  // namespace

std::unique_ptr<Command> MakeRename() { return std::make_unique<RenameCommand>(); }

}  // namespace reprise
