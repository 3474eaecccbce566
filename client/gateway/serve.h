#pragma once

#include <optional>

namespace reprise {

struct ServeOptions {
  // 0 is any. Defaults to the last start's.
  std::optional<int> port;
  bool new_token = false;
};

// Serves the dashboard and the MLflow API on loopback. Prints how to reach them, and returns after
// SIGINT, SIGTERM or SIGHUP, once the requests that had begun are answered.
void ServeGateway(const ServeOptions& asked);

}  // namespace reprise
