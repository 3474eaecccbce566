#include <fmt/format.h>

#include "client/commands/command.h"
#include "client/output/format.h"
#include "client/output/json.h"
#include "common/text/printable.h"

namespace reprise {
namespace {

class CheckCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb =
        AddVerb(app, "check", "Verify the database, the points and every snapshot and file",
                "reprise check && reprise backup monday.db");
    AddJson(*verb, json_);
    return verb;
  }

  int Run() override {
    const v1::CheckStoreResponse report = client().Check();
    const bool sound = report.problems().empty();
    if (json_) {
      fmt::print("{}\n", ToJson(report));
    } else {
      for (const std::string& problem : report.problems()) fmt::print("{}\n", Printable(problem));
      fmt::print("the store is {} (runs: {}, points: {}, snapshots: {}, files: {})\n",
                 sound ? "sound" : "damaged", FormatCount(report.runs()),
                 FormatCount(report.points()), FormatCount(report.snapshots()),
                 FormatCount(report.files()));
    }
    return sound ? 0 : 1;
  }

 private:
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeCheck() { return std::make_unique<CheckCommand>(); }

}  // namespace reprise
