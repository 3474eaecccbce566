#include <absl/log/globals.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "client/commands/command.h"
#include "client/output/failure.h"
#include "common/os/descriptor.h"
#include "common/rpc/protocol.h"
#include "core/base/text.h"

namespace reprise {
namespace {

[[noreturn]] void Exit(int status) {
  if (std::fflush(stdout) != 0) status = ReportFailure(SystemError("write the output"));
  // Shutting gRPC down would take longer than most commands do.
  std::_Exit(status);
}

[[noreturn]] void ClientMain(int argc, char** argv) {
  // gRPC would log a failed handshake or missing root certificates, which the error tells too.
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  CLI::App app("Trains models as queued jobs, records every run, and resumes any of them exactly.",
               "reprise");
  app.set_version_flag("--version", Version());
  app.get_formatter()->enable_footer_formatting(false);
  app.footer("Start with `reprise submit examples/quickstart.yaml -f`. Each verb has --help.");
  app.require_subcommand(0, 1);
  std::vector<std::string> names;
  std::map<const CLI::App*, std::unique_ptr<Command>> commands;
  for (const auto make :
       {MakeSubmit, MakeInit,   MakeWatch,   MakeLogs,     MakeWait,     MakeStop,
        MakeResume, MakeFork,   MakeSweep,   MakeQueue,    MakePriority, MakeList,
        MakeShow,   MakeKeys,   MakeCompare, MakePlot,     MakeMetrics,  MakeCheckpoints,
        MakeFiles,  MakeExport, MakePredict, MakeEvaluate, MakeGenerate, MakeTag,
        MakeNote,   MakeRename, MakePin,     MakeDelete,   MakeRestore,  MakeGc,
        MakeBackup, MakeCheck,  MakeServer,  MakeUi,       MakeImport,   MakeCompletion}) {
    std::unique_ptr<Command> command = make();
    const CLI::App* verb = command->Declare(app);
    names.push_back(verb->get_name());
    commands[verb] = std::move(command);
  }
  // `help VERB` is `VERB --help`.
  std::string help = "--help";
  if (argc > 1 && argv[1] == std::string_view("help")) {
    argv[1] = help.data();
    std::rotate(argv + 1, argv + 2, argv + argc);
  }
  if (argc > 1 && argv[1][0] != '-' && std::ranges::find(names, argv[1]) == names.end()) {
    throw Invalid("there is no verb {}{}", Quoted(argv[1]), Suggestion(argv[1], names));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    Exit(app.exit(error) == 0 ? EXIT_SUCCESS : kWrongUsage);
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    Exit(kWrongUsage);
  }
  Exit(commands.at(app.get_subcommands().front())->Run());
}

}  // namespace
}  // namespace reprise

int main(int argc, char** argv) try {
  reprise::ClientMain(argc, argv);
} catch (const std::exception& failure) {
  return reprise::ReportFailure(failure);
}
