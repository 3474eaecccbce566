#include <CLI/CLI.hpp>
#include <cmath>

#include "common/os/home.h"
#include "common/rpc/protocol.h"
#include "server/daemon/server.h"

namespace reprise {
namespace {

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
  app.get_formatter()->enable_footer_formatting(false);
  app.footer("EXAMPLES:\n  reprise server run --log-level debug");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  options.queue.stall_timeout = std::chrono::duration<double>(stall_seconds);
  capacity.memory_mb = std::llround(std::ceil(memory_gb * 1024));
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
