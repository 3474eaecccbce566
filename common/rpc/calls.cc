#include "common/rpc/calls.h"

#include <grpcpp/create_channel.h>

#include "common/rpc/protocol.h"
#include "core/base/error.h"

namespace reprise {

const char* Version() { return REPRISE_VERSION; }

std::shared_ptr<grpc::Channel> Dial(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Callers reconnect by dialling again, which must not inherit the old connection's back-off.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // The window would otherwise grow to hold hundreds of megabytes for a slow reader.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 2 * kPayloadBytes);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

void Identify(grpc::ClientContext& context, const std::string& token) {
  context.AddMetadata(kVersionKey, Version());
  if (!token.empty()) context.AddMetadata(kAuthorizationKey, kBearer + token);
}

void ThrowIfFailed(const grpc::Status& status) {
  if (!status.ok())
    throw Error(static_cast<Code>(status.error_code()), "{}", status.error_message());
}

}  // namespace reprise
