#include <fmt/format.h>

#include "client/commands/command.h"
#include "client/output/format.h"
#include "common/text/counted.h"

namespace reprise {
namespace {

class GcCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    return AddVerb(app, "gc", "Remove deleted runs for good, and return their disk space",
                   "reprise delete 7 && reprise gc");
  }

  int Run() override {
    const v1::CollectGarbageResponse done = client().CollectGarbage();
    fmt::print("removed {} and freed {}\n", Counted(done.removed_runs(), "run"),
               FormatBytes(done.freed_bytes()));
    return 0;
  }
};

}  // namespace

std::unique_ptr<Command> MakeGc() { return std::make_unique<GcCommand>(); }

}  // namespace reprise
