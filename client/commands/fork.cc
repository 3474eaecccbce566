#include "client/api/fork_spec.h"
#include "client/commands/command.h"
#include "client/commands/follow.h"
#include "core/base/error.h"

namespace reprise {
namespace {

class ForkCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb =
        AddVerb(app, "fork", "Queue a new run from a run's snapshot, and print its id",
                "reprise fork 7 --from best optimizer.lr=1e-4 train.epochs=5\n"
                "reprise fork 7 --keep-state train.epochs=40 optimizer.weight_decay=0.1");
    AddRun(*verb, run_);
    AddOverrides(*verb, overrides_);
    AddFrom(*verb, checkpoint_, "latest");
    verb->add_flag("--keep-state", keep_state_,
                   "Also carry on the optimizer, the schedule, the best and the step");
    AddPlacement(*verb, placement_);
    AddFollow(*verb, follow_);
    return verb;
  }

  int Run() override {
    const v1::Run parent = client().Get(run_);
    if (parent.outside()) {
      throw Error(Code::kFailedPrecondition,
                  "run {} is trained elsewhere, so it has no snapshot to fork", parent.id());
    }
    v1::ForkRunRequest request;
    *request.mutable_placement() = placement_;
    request.set_run(std::to_string(parent.id()));
    request.set_checkpoint(checkpoint_);
    request.set_keep_state(keep_state_);
    *request.mutable_spec() = ForkSpec(parent, overrides_);
    return Announce(client(), client().Fork(std::move(request)), follow_);
  }

 private:
  std::string run_;
  std::vector<std::string> overrides_;
  std::string checkpoint_;
  bool keep_state_ = false;
  v1::Placement placement_;
  bool follow_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeFork() { return std::make_unique<ForkCommand>(); }

}  // namespace reprise
