#include <fmt/format.h>

#include "client/commands/data_options.h"
#include "client/commands/follow.h"
#include "client/output/json.h"
#include "client/output/results.h"

namespace reprise {
namespace {

class SubmitCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "submit", "Queue a run, and print its id",
                             "reprise submit examples/quickstart.yaml -f\n"
                             "reprise submit houses.csv --target price -f\n"
                             "reprise submit spec.yaml optimizer.lr=3e-4 train.epochs=20");
    verb->add_option("SPEC", spec_, "A YAML file; or with --target, the data")
        ->required()
        ->check(CheckUtf8)
        ->type_name("");
    AddOverrides(*verb, overrides_);
    inference_.Declare(*verb);
    AddPlacement(*verb, placement_);
    AddFollow(*verb, follow_);
    CLI::Option* dry_run =
        verb->add_flag("--dry-run", dry_run_,
                       "Show the rows, columns and layers, try one step, and queue nothing");
    AddJson(*verb, json_)->needs(dry_run);
    return verb;
  }

  int Run() override {
    v1::SubmitRunRequest request;
    *request.mutable_placement() = placement_;
    *request.mutable_spec() = inference_.Load(client(), spec_, overrides_);
    if (dry_run_) {
      const v1::DryRunReport report = client().DryRun(request.spec());
      fmt::print("{}", json_ ? ToJson(report) + "\n" : ToText(report));
      return 0;
    }
    return Announce(client(), client().Submit(std::move(request)), follow_);
  }

 private:
  std::string spec_;
  InferenceOptions inference_;
  bool dry_run_ = false;
  bool json_ = false;
  std::vector<std::string> overrides_;
  v1::Placement placement_;
  bool follow_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeSubmit() { return std::make_unique<SubmitCommand>(); }

}  // namespace reprise
