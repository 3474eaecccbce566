#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/support/status.h>

#include <map>
#include <memory>
#include <string>

namespace reprise {

// The token decides which server is trusted; see security.h.
std::shared_ptr<grpc::Channel> Dial(const std::string& address, const std::string& token = "");

// Returns once it is connected, or the contact timeout has passed.
void AwaitConnection(grpc::Channel& channel);

// The channel arguments under which a peer that answers nothing is given up within this time.
std::map<std::string, int> KeepAliveArguments(double seconds);

// Adds this build's version to a call, and the token's secret unless it is empty.
void Identify(grpc::ClientContext& context, const std::string& token);

// Throws a failed call's status as an Error.
void ThrowIfFailed(const grpc::Status& status);

}  // namespace reprise
