#include <CLI/CLI.hpp>
#include <cmath>
#include <regex>

#include "common/os/home.h"
#include "common/rpc/protocol.h"
#include "server/daemon/server.h"

namespace reprise {
namespace {

// HOST:PORT, with nothing in it that gRPC or a shell would read as anything else.
std::string CheckAddress(const std::string& address, bool needs_port) {
  static const std::regex kForm(R"(([\w.-]{1,253}|\[[\da-fA-F:.]{2,45}\])(:(\d{1,5}))?)");
  std::smatch parts;
  const bool fits = std::regex_match(address, parts, kForm) && parts[1] != "unix" &&
                    (parts[3].matched ? std::stoi(parts[3]) <= 65535 : !needs_port);
  return fits ? "" : "write it as HOST:PORT, such as 0.0.0.0:7378 or [::1]:7378";
}

// Any command may start the server, so a path here must not depend on the working folder.
class SettingsFormat : public CLI::ConfigTOML {
 public:
  std::vector<CLI::ConfigItem> from_config(std::istream& file) const override {
    std::vector<CLI::ConfigItem> items = CLI::ConfigTOML::from_config(file);
    for (const CLI::ConfigItem& item : items) {
      if (item.name != "data-root" && item.name != "slurm-logs") continue;
      for (const std::string& path : item.inputs) {
        if (path.starts_with('/') || path.empty()) continue;
        throw CLI::ConfigError(item.name + ": " + path + " is not an absolute path");
      }
    }
    return items;
  }
};

void AddSettingsFile(CLI::App& app) {
  const CLI::Option* const file = app.set_config(
      "--config", Home::DefaultFolder() / Home::kSettings, "A TOML file of these options");
  app.config_formatter(std::make_shared<SettingsFormat>());
  app.allow_config_extras(CLI::config_extras_mode::error);
  app.failure_message([file](const CLI::App* failed, const CLI::Error& error) {
    const auto path = file->as<std::string>();
    return CLI::FailureMessage::simple(failed, error) +
           (std::filesystem::exists(path) ? "Options are also read from " + path + ".\n" : "");
  });
}

void AddRemoteOptions(CLI::App& app, RemoteOptions& remote) {
  app.option_defaults()->group("REMOTE CLIENTS");
  app.add_option("--listen", remote.listen, "Also serve on TCP: with a token, and TLS off loopback")
      ->check([](const std::string& text) { return CheckAddress(text, /*needs_port=*/true); })
      ->type_name("HOST:PORT");
  app.add_option("--advertise", remote.advertise, "The name by which others reach this machine")
      ->check([](const std::string& text) { return CheckAddress(text, /*needs_port=*/false); })
      ->type_name("HOST[:PORT]");
  app.add_option("--data-root", remote.data_roots, "A folder whose files they may name; repeatable")
      ->check(CLI::Validator(CLI::ExistingDirectory).description(""))
      ->default_str("")
      ->type_name("FOLDER");
  app.add_option("--contact-timeout", remote.contact_seconds,
                 "Give up a connection that is silent for this many seconds")
      ->envname(kContactVariable)
      ->check(CLI::Range(1.0, 86400.0));
}

void AddSlurmOptions(CLI::App& app, ServerOptions& options, Capacity& cluster) {
  SlurmOptions& slurm = options.slurm;
  app.option_defaults()->group("SLURM");
  CLI::Option* const executor =
      app.add_option("--executor", options.executor, "Where runs train; slurm needs --listen")
          ->check(CLI::IsMember({"local", "slurm"}));
  for (CLI::Option* option :
       {app.add_option("--partition", slurm.partition, "For a run that names none"),
        app.add_option("--allocation-minutes", slurm.allocation_minutes,
                       "The time limit of each job, for a run that names none")
            ->check(CLI::Range(1, 525600))
            ->default_str(""),
        app.add_option("--sbatch-option", slurm.sbatch_options,
                       "An option for each sbatch, as in --sbatch-option=--qos=long; repeatable")
            ->default_str(""),
        app.add_option("--max-jobs", cluster.jobs, "How many jobs are in Slurm at once")
            ->check(CLI::Range(1, 10000)),
        app.add_option("--slurm-logs", slurm.log_folder,
                       "A folder that the nodes share, for what workers print")
            ->check(CLI::Validator(CLI::ExistingDirectory).description(""))
            ->type_name("FOLDER"),
        app.add_option("--slurm-poll", slurm.poll_seconds, "The seconds between calls of squeue")
            ->check(CLI::Range(0.1, 3600.0))}) {
    option->needs(executor);
  }
}

int ServerMain(int argc, char** argv) {
  ServerOptions options{.queue = {.capacity = MachineCapacity()}};
  Capacity& capacity = options.queue.capacity;
  double memory_gb = static_cast<double>(capacity.memory_mb) / 1024;
  double stall_seconds = options.queue.stall_timeout.count();
  CLI::App app("Keeps the store in REPRISE_HOME and runs its queue.", "reprise server run");
  app.option_defaults()->always_capture_default();
  app.set_version_flag("--version", Version());
  app.add_option("--log-level", options.log_level, "The least severe messages to log")
      ->envname("REPRISE_LOG_LEVEL")
      ->check(CLI::IsMember({"trace", "debug", "info", "warn", "error", "off"}));
  app.add_option("--cores", capacity.cores, "The cores that running jobs share")
      ->envname("REPRISE_CORES")
      ->check(CLI::Range(1, 65536));
  app.add_option("--memory-gb", memory_gb, "The memory, in GiB, that running jobs share")
      ->envname("REPRISE_MEMORY_GB")
      ->check(CLI::Range(0.001, 1e6));
  app.add_option("--gpus", capacity.gpus, "The GPUs that running jobs share")
      ->envname("REPRISE_GPUS")
      ->check(CLI::Range(0, 255));
  app.add_option("--stall-timeout", stall_seconds,
                 "Restart a job that reports nothing for this many seconds")
      ->envname("REPRISE_STALL_TIMEOUT")
      ->check(CLI::Range(0.001, 1e9));
  app.add_flag("--detach", options.detach, "Go into the background");
  AddSettingsFile(app);
  AddRemoteOptions(app, options.remote);
  Capacity cluster{.jobs = 100};
  AddSlurmOptions(app, options, cluster);
  app.get_formatter()->enable_footer_formatting(false);
  app.footer(
      "EXAMPLES:\n  reprise server run --log-level debug\n"
      "  reprise server run --listen 0.0.0.0:7378 --data-root /data");
  try {
    app.parse(argc, argv);
    if (options.executor == "slurm" && options.remote.listen.empty()) {
      throw CLI::ValidationError(
          "--executor slurm needs --listen HOST:PORT, for its workers to call");
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  options.queue.stall_timeout = std::chrono::duration<double>(stall_seconds);
  capacity.memory_mb = std::llround(std::ceil(memory_gb * 1024));
  if (options.executor == "slurm") capacity = cluster;
  std::string& logs = options.slurm.log_folder;
  if (!logs.empty()) logs = std::filesystem::canonical(logs);
  RunServer(options);
  return 0;
}

}  // namespace
}  // namespace reprise

int main(int argc, char** argv) try {
  return reprise::ServerMain(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "reprise-server: %s\n", error.what());
  return 1;
}
