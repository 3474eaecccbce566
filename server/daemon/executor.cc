#include "server/daemon/executor.h"

#include <spdlog/spdlog.h>

#include "common/os/process.h"
#include "server/daemon/identity.h"

namespace reprise {

std::unique_ptr<SlurmLauncher> ChooseExecutor(const Home& home, const std::string& executor,
                                              const SlurmOptions& options) {
  const std::filesystem::path mark = home.private_file("on-slurm");
  // A copy of the home must not take the original's jobs for its own.
  const std::string store_name = HostName() + ":" + canonical(home.folder()).string();
  if (executor == "slurm") {
    auto launcher =
        std::make_unique<SlurmLauncher>(SiblingProgram("reprise-worker"), options, store_name);
    if (!exists(mark)) WritePrivateFile(mark, "");
    return launcher;
  }
  if (!exists(mark)) return nullptr;
  if (executor.empty()) {
    throw Error(Code::kFailedPrecondition,
                "this home last ran its jobs on Slurm; use `reprise server start --executor slurm "
                "...` again, or put those options in {}; `--executor local` trains them here",
                home.settings().string());
  }
  try {
    Slurm::CancelLive(Slurm(options, store_name).List());
  } catch (const Error& error) {
    spdlog::warn("jobs that are left in Slurm will end as they start: {}", error.what());
  }
  remove(mark);
  return nullptr;
}

}  // namespace reprise
