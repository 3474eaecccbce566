#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "reprise/v1/spec.pb.h"

namespace reprise {

struct LaunchRequest {
  std::string token;
  int64_t run_id = 0;  // 0 for a task.
  v1::ResourceSpec resources;
  // Which of the server's GPUs is the worker's. It sees that one alone, as `cuda:0`.
  std::optional<int> gpu;
};

struct WorkerExit {
  // "the worker was killed by SIGSEGV (Segmentation fault)", then the end of what it printed.
  std::string description;
  // Through no fault of its own, as on a request to stop before it had anything to save.
  bool terminated = false;
  // It was terminated because its allocation was running out.
  bool out_of_time = false;
  // It was not started, and would not be if asked again.
  bool refused = false;
};

// A worker that was started. Destroying this kills it, and waits for its exit callback to return.
class WorkerProcess {
 public:
  virtual ~WorkerProcess() = default;

  // Asks it to store a snapshot and end.
  virtual void RequestStop() = 0;
  virtual void Kill() = 0;
  // Its connection has closed, so it has ended or is out of reach. The exit callback follows soon.
  virtual void NoteDisconnect() {}
  // While it is in the launcher's queue: why, for people; empty where there is nothing to say yet.
  virtual std::optional<std::string> Waiting() const { return std::nullopt; }
};

// Starts workers somewhere. A worker is given only a token and the way to the server.
class Launcher {
 public:
  virtual ~Launcher() = default;

  // Whether workers wait in a queue of its own before they start.
  virtual bool HasQueue() const { return false; }
  // Calls `on_exit` once, on another thread. The calling thread must outlive the worker.
  virtual std::unique_ptr<WorkerProcess> Launch(const LaunchRequest& request,
                                                std::function<void(WorkerExit)> on_exit) = 0;
};

}  // namespace reprise
