#include "client/commands/command.h"
#include "client/commands/follow.h"
#include "core/spec/load.h"

namespace reprise {
namespace {

class SubmitCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "submit", "Queue a run, and print its id",
                             "reprise submit examples/quickstart.yaml -f\n"
                             "reprise submit spec.yaml optimizer.lr=3e-4 train.epochs=20");
    verb->add_option("SPEC", spec_, "A YAML file")->required()->type_name("");
    AddOverrides(*verb, overrides_);
    AddFollow(*verb, follow_);
    return verb;
  }

  int Run() override {
    v1::SubmitRunRequest request;
    *request.mutable_spec() = LoadSpec(spec_, overrides_);
    return Announce(client(), client().Submit(std::move(request)), follow_);
  }

 private:
  std::string spec_;
  std::vector<std::string> overrides_;
  bool follow_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeSubmit() { return std::make_unique<SubmitCommand>(); }

}  // namespace reprise
