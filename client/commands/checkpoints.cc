#include <fmt/format.h>

#include "client/commands/command.h"
#include "client/output/json.h"
#include "client/output/snapshot_list.h"

namespace reprise {
namespace {

class CheckpointsCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "checkpoints", "List a run's snapshots", "reprise checkpoints 7");
    AddRun(*verb, run_);
    AddJsonOrCsv(*verb, json_, csv_);
    return verb;
  }

  int Run() override {
    const std::vector<v1::SnapshotInfo> snapshots = client().ListSnapshots(run_);
    if (json_) {
      PrintJsonArray(snapshots);
    } else if (csv_) {
      fmt::print("{}", SnapshotTable(snapshots).ToCsv());
    } else if (snapshots.empty()) {
      fmt::print(stderr, "the run has no snapshot yet\n");
    } else {
      fmt::print("{}", SnapshotTable(snapshots).ToText());
    }
    return 0;
  }

 private:
  std::string run_;
  bool json_ = false;
  bool csv_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeCheckpoints() { return std::make_unique<CheckpointsCommand>(); }

}  // namespace reprise
