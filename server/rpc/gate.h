#pragma once

#include <grpcpp/security/auth_metadata_processor.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace reprise {

// Stands before every call on a TCP port, whichever service it is for, so no handler can forget it.
// Health checks are open, the worker protocol takes a token that `is_worker` knows, and all else
// takes the clients' secret.
std::shared_ptr<grpc::AuthMetadataProcessor> MakeGate(
    std::string secret, std::function<bool(std::string_view)> is_worker);

}  // namespace reprise
