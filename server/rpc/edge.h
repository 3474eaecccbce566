#pragma once

#include <absl/functional/function_ref.h>
#include <google/protobuf/message.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/sync_stream.h>

#include <string>

#include "core/base/data_roots.h"
#include "core/base/error.h"

namespace reprise {

// Call before a TCP port opens. Until then, a remote client may name no file.
void SetRemoteRoots(DataRoots roots);

// Runs a handler, and turns what it throws into the call's status. First refuses a client that is
// newer than this server, or a request with a field that it does not know. For a client on
// TCP, the handler and the work that it starts can read only under the remote roots.
grpc::Status Serve(grpc::ServerContext& context, const google::protobuf::Message& request,
                   absl::FunctionRef<void()> handler);

// The call's bearer token, or nothing.
std::string TokenOf(const grpc::ServerContext& context);

// Blocks while the reader is behind. Throws kCancelled once it has gone.
template <class Message>
void Send(grpc::ServerWriter<Message>& writer, const Message& message) {
  if (!writer.Write(message)) throw Error(Code::kCancelled, "the client has gone");
}

}  // namespace reprise
