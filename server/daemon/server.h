#pragma once

#include <string>

#include "server/daemon/port.h"
#include "server/launch/slurm.h"
#include "server/queue/dispatcher.h"

namespace reprise {

struct ServerOptions {
  Dispatcher::Options queue;
  RemoteOptions remote;
  std::string executor;  // `local`, `slurm`, or empty for no choice.
  SlurmOptions slurm;
  std::string log_level = "info";
  // Leave the terminal, and close standard error once ready, so that whoever reads it can go on.
  bool detach = false;
};

// Serves the default home until SIGTERM, SIGINT or SIGHUP. Call it before any thread exists.
void RunServer(const ServerOptions& options);

}  // namespace reprise
