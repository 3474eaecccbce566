#include <fmt/format.h>

#include "client/commands/command.h"
#include "client/output/format.h"
#include "common/text/printable.h"

namespace reprise {
namespace {

class BackupCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(
        app, "backup", "Copy the whole store to a new file, while jobs go on",
        "reprise backup monday.db\n"
        "mkdir restored && cp monday.db restored/reprise.db && REPRISE_HOME=restored reprise list");
    verb->add_option("FILE", file_, "The file to write")
        ->required()
        ->check(CheckUtf8)
        ->type_name("");
    return verb;
  }

  int Run() override {
    fmt::print(stderr, "wrote {} ({})\n", Printable(file_),
               FormatBytes(client().BackUp(file_).size()));
    return 0;
  }

 private:
  std::string file_;
};

}  // namespace

std::unique_ptr<Command> MakeBackup() { return std::make_unique<BackupCommand>(); }

}  // namespace reprise
