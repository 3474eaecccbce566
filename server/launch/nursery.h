#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/os/descriptor.h"

namespace reprise {

// Loading LibTorch takes longer than a small job does. So while jobs start in quick succession, one
// process of the worker's program stays loaded, and forks a worker for each. It has started neither
// gRPC nor OpenMP, and it ends once it has been idle for some seconds. Thread-safe.
class Nursery {
 public:
  explicit Nursery(std::filesystem::path program) : program_(std::move(program)) {}
  ~Nursery() { Dismiss(); }

  // A worker that is this process's child and leads a process group, just as if Spawn had started
  // it. Nothing where no nursery is ready, which this never waits for. The environment, which lacks
  // the token, must be the same at each call.
  std::optional<pid_t> Fork(std::vector<std::string> environment, const std::string& token,
                            const Descriptor& output);

 private:
  void Open(std::vector<std::string> environment);
  void Dismiss();

  const std::filesystem::path program_;
  std::mutex mutex_;
  std::optional<std::chrono::steady_clock::time_point> last_call_;
  pid_t process_ = 0;
  Descriptor socket_;
  bool ready_ = false;
};

}  // namespace reprise
