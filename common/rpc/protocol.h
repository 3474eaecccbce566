#pragma once

#include <cstddef>
#include <string>

// Names and sizes on which both ends of a call agree, beyond what the .proto files say.

namespace reprise {

// This build's version.
const char* Version();

// Metadata keys.
constexpr const char* kVersionKey = "reprise-version";
constexpr const char* kAuthorizationKey = "authorization";
constexpr const char* kBearer = "Bearer ";

// The variable in which a worker finds its token.
constexpr const char* kWorkerTokenVariable = "REPRISE_WORKER_TOKEN";
// The server's address, for a client or worker that does not use the home's socket.
constexpr const char* kServerVariable = "REPRISE_SERVER";

// The silence after which either end gives up a TCP connection, and the variable that changes it.
constexpr double kContactSeconds = 60;
constexpr const char* kContactVariable = "REPRISE_CONTACT_TIMEOUT";

// Where this is set instead, the worker's program is a nursery; see server/launch/nursery.h.
constexpr const char* kNurseryVariable = "REPRISE_NURSERY";
constexpr int kNurseryIdleMs = 5000;

// The names of a worker's inputs.
constexpr const char* kSnapshotInput = "snapshot";
constexpr const char* kBestInput = "best";
constexpr const char* kParentInput = "parent";
constexpr const char* kProgramInput = "program";
inline std::string TransferInput(int index) { return "transfer/" + std::to_string(index); }

// The most bytes of a file, or of a page, in one message: half of gRPC's default limit.
constexpr size_t kPayloadBytes = size_t{2} << 20;

}  // namespace reprise
