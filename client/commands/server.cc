#include <fmt/format.h>

#include "client/api/local_server.h"
#include "client/commands/command.h"
#include "client/output/format.h"
#include "client/output/json.h"
#include "common/os/process.h"
#include "common/text/printable.h"
#include "core/base/file.h"

namespace reprise {
namespace {

Home LocalHome() {
  const ClientOptions options = ClientOptions::FromEnvironment();
  if (!options.address.empty()) {
    throw Invalid(
        "REPRISE_SERVER names another server, which cannot be started or stopped from here");
  }
  return Home(options.home);
}

class ServerCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "server", "Run, start, stop or describe the local server",
                             "reprise server status\n"
                             "reprise server run --log-level debug\n"
                             "reprise server start --listen 0.0.0.0:7378 --data-root /data");
    verb->require_subcommand(1);
    // The server's own program parses the options of these two, --help too.
    run_ = verb->add_subcommand("run", "Run it in the foreground")->prefix_command();
    run_->set_help_flag();
    start_ = verb->add_subcommand(
                     "start", "Start it in the background, with the options of `server run --help`")
                 ->prefix_command();
    stop_ = verb->add_subcommand("stop", "Stop it; running jobs store a snapshot and stay queued");
    AddJson(*verb->add_subcommand("status", "Describe it; exit with 1 if it is not running"),
            json_);
    return verb;
  }

  int Run() override {
    if (run_->parsed()) {
      std::vector<std::string> arguments = run_->remaining();
      arguments.insert(arguments.begin(), SiblingProgram("reprise-server"));
      Exec(std::move(arguments));
    }
    if (start_->parsed()) return Start(start_->remaining());
    if (stop_->parsed()) {
      fmt::print(stderr, "the server {}\n",
                 StopServer(LocalHome()) ? "has stopped" : "is not running");
      return 0;
    }
    return Status();
  }

 private:
  static int Start(const std::vector<std::string>& options) {
    const Home home = LocalHome();
    const bool started = EnsureServer(home, options);
    if (!started && !options.empty()) {
      throw Error(
          Code::kAlreadyExists,
          "a server is already running; `reprise server stop` it to start one with these options");
    }
    fmt::print(stderr, "the server {}\n", started ? "has started" : "is already running");
    if (exists(home.connection())) {
      fmt::print(stderr, "a client connects with:\n");
      fmt::print("{}", ReadWholeFile(home.connection(), 1 << 20));
    }
    return 0;
  }

  int Status() const {
    ClientOptions options = ClientOptions::FromEnvironment();
    options.starts_server = false;
    v1::GetServerResponse server;
    try {
      server = Client(options).GetServer();
    } catch (const Error& error) {
      if (error.code() != Code::kUnavailable) throw;
      // It may well be running, out of reach.
      if (!options.address.empty() && !json_) throw;
      fmt::print("{}\n", json_ ? R"({"running":false})" : "the server is not running");
      return 1;
    }
    if (json_) {
      fmt::print("{}\n", ToJson(server));
    } else {
      fmt::print(
          "version  {}\nprocess  {}, since {}\nhome     {}\nsocket   {}\ncores    {}\nruns     {} "
          "running, {} queued\n",
          Printable(server.version()), server.process_id(), FormatTime(server.start_time_ms()),
          Printable(server.home()), Printable(server.socket()),
          server.has_cores() ? std::to_string(server.cores()) : "Slurm's", server.running_runs(),
          server.queued_runs());
      for (const std::string& folder : server.data_roots().folders()) {
        fmt::print("data     {}\n", Printable(folder));
      }
    }
    return 0;
  }

  CLI::App* run_ = nullptr;
  CLI::App* start_ = nullptr;
  CLI::App* stop_ = nullptr;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeServer() { return std::make_unique<ServerCommand>(); }

}  // namespace reprise
