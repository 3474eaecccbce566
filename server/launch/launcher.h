#pragma once

#include <functional>
#include <memory>
#include <string>

namespace reprise {

struct WorkerExit {
  // "the worker was killed by SIGSEGV (Segmentation fault)", then the end of what it printed.
  std::string description;
  // It ended on a request to stop that came before it had anything to save.
  bool terminated = false;
};

// A worker that was started. Destroying this kills it, and waits for its exit callback to return.
class WorkerProcess {
 public:
  virtual ~WorkerProcess() = default;

  // Asks it to store a snapshot and end.
  virtual void RequestStop() = 0;
  virtual void Kill() = 0;
};

// Starts workers somewhere. A worker is given only a token and the way to the server.
class Launcher {
 public:
  virtual ~Launcher() = default;

  // Calls `on_exit` once, on another thread. The calling thread must outlive the worker.
  virtual std::unique_ptr<WorkerProcess> Launch(const std::string& token,
                                                std::function<void(WorkerExit)> on_exit) = 0;
};

}  // namespace reprise
