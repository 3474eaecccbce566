#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server/launch/launcher.h"
#include "server/launch/nursery.h"

namespace reprise {

// Starts each worker as a child process.
class LocalLauncher : public Launcher {
 public:
  LocalLauncher(std::filesystem::path program, const std::filesystem::path& home);

  std::unique_ptr<WorkerProcess> Launch(const LaunchRequest& request,
                                        std::function<void(WorkerExit)> on_exit) override;

 private:
  std::filesystem::path program_;
  std::vector<std::string> environment_;
  Nursery nursery_{program_};
};

}  // namespace reprise
