#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/support/status.h>

#include <memory>
#include <string>

namespace reprise {

std::shared_ptr<grpc::Channel> Dial(const std::string& address);

// Adds this build's version to a call, and the token unless it is empty.
void Identify(grpc::ClientContext& context, const std::string& token);

// Throws a failed call's status as an Error.
void ThrowIfFailed(const grpc::Status& status);

}  // namespace reprise
