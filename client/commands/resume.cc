#include <fmt/format.h>

#include "client/commands/command.h"
#include "client/commands/follow.h"
#include "client/output/format.h"
#include "core/spec/load.h"

namespace reprise {
namespace {

class ResumeCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb =
        AddVerb(app, "resume", "Continue a stopped or failed run, or extend a finished one",
                "reprise resume 7 -f\n"
                "reprise resume 7 --from best\n"
                "reprise resume 7 train.epochs=30");
    AddRun(*verb, run_);
    AddOverrides(*verb, overrides_);
    AddFrom(*verb, checkpoint_, "the latest that is whole");
    AddPlacement(*verb, placement_);
    verb->add_flag("--no-after", no_after_, "Wait no longer for the runs that it was to follow");
    AddFollow(*verb, follow_);
    return verb;
  }

  int Run() override {
    v1::ResumeRunRequest request;
    *request.mutable_placement() = placement_;
    request.set_forget_after(no_after_);
    request.set_run(run_);
    request.set_checkpoint(checkpoint_);
    if (!overrides_.empty()) {
      ApplyOverrides(*request.mutable_spec() = client().Get(run_).spec(), overrides_);
    }
    const v1::ResumeRunResponse response = client().Resume(request);
    const int64_t id = response.run().id();
    for (const int64_t step : response.damaged_steps()) {
      fmt::print(stderr, "the snapshot at step {} is damaged, and is passed over\n", step);
    }
    if (response.has_snapshot()) {
      fmt::print(stderr, "run {} resumes from {}\n", id,
                 DescribeSnapshot(response.snapshot().summary()));
    } else {
      fmt::print(stderr, "run {} has no snapshot, and starts again from step 0\n", id);
    }
    return follow_ ? FollowProgress(client(), id, stderr, response.cursor()) : 0;
  }

 private:
  std::string run_;
  std::vector<std::string> overrides_;
  std::string checkpoint_;
  v1::Placement placement_;
  bool no_after_ = false;
  bool follow_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeResume() { return std::make_unique<ResumeCommand>(); }

}  // namespace reprise
