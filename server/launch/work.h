#pragma once

#include <map>
#include <string>

#include "reprise/worker/v1/worker.pb.h"
#include "server/store/blobs.h"

namespace reprise {

// What a worker fetches: its assignment, and the snapshots that go with it, by name.
struct Work {
  worker::v1::Assignment assignment;
  std::map<std::string, BlobHold> inputs;
};

}  // namespace reprise
