#include <fmt/format.h>

#include "client/commands/command.h"
#include "client/output/format.h"

namespace reprise {
namespace {

class PinCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "pin", "Keep a snapshot from being pruned",
                             "reprise pin 7 --from latest\n"
                             "reprise pin 7 --from 1200 --remove");
    AddRun(*verb, run_);
    AddFrom(*verb, checkpoint_);
    verb->add_flag("--remove", remove_, "Let it be pruned again");
    return verb;
  }

  int Run() override {
    v1::PinSnapshotRequest request;
    request.set_run(run_);
    request.set_checkpoint(checkpoint_);
    request.set_pinned(!remove_);
    fmt::print(stderr, "{} the snapshot at {}\n", remove_ ? "unpinned" : "pinned",
               DescribeSnapshot(client().Pin(request).summary()));
    return 0;
  }

 private:
  std::string run_;
  std::string checkpoint_;
  bool remove_ = false;
};

}  // namespace

std::unique_ptr<Command> MakePin() { return std::make_unique<PinCommand>(); }

}  // namespace reprise
