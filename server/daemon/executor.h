#pragma once

#include <memory>
#include <string>

#include "common/os/home.h"
#include "server/launch/slurm_launcher.h"

namespace reprise {

// The launcher for `slurm`, or null for `local` and for no choice. A home remembers that it is on
// Slurm, and throws for no choice then: any command starts a server, which must not train a
// cluster's queue on its login node. Leaving Slurm cancels the jobs that are still there.
std::unique_ptr<SlurmLauncher> ChooseExecutor(const Home& home, const std::string& executor,
                                              const SlurmOptions& options);

}  // namespace reprise
