#pragma once

#include <map>
#include <memory>
#include <string>

#include "reprise/worker/v1/worker.pb.h"

namespace reprise {

struct FetchedWork {
  worker::v1::Assignment assignment;
  std::map<std::string, std::string> inputs;  // Snapshots, by name.
};

// A worker's two calls to its server. Each method throws where the server refuses or has gone.
// Not thread-safe.
class ServerLink {
 public:
  ServerLink(const std::string& address, std::string token);
  ~ServerLink();

  FetchedWork Fetch();
  // Blocks while the server is behind.
  void Report(const worker::v1::ReportWorkRequest& report);
  // Reports the ending, and returns once the server has stored all that was reported.
  void Finish(const worker::v1::Ending& ending);

 private:
  struct Calls;
  std::unique_ptr<Calls> calls_;
  std::string token_;
};

}  // namespace reprise
