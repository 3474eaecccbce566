#include "common/rpc/calls.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <grpcpp/create_channel.h>

#include <algorithm>
#include <cmath>

#include "common/os/process.h"
#include "common/rpc/protocol.h"
#include "common/rpc/security.h"
#include "core/base/error.h"

namespace reprise {
namespace {

double ContactSeconds() {
  const std::optional<std::string> text = Variable(kContactVariable);
  double seconds = kContactSeconds;
  if (text && !(absl::SimpleAtod(*text, &seconds) && seconds >= 1 && seconds <= 86400)) {
    throw Invalid("{} must be from 1 to 86400 seconds", kContactVariable);
  }
  return seconds;
}

}  // namespace

const char* Version() { return REPRISE_VERSION; }

std::map<std::string, int> KeepAliveArguments(double seconds) {
  const int third_ms = static_cast<int>(seconds * 1000 / 3);
  return {{GRPC_ARG_KEEPALIVE_TIME_MS, third_ms},
          {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 2 * third_ms},
          {"grpc.http2.ping_timeout_ms", 2 * third_ms},
          {GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0}};
}

std::shared_ptr<grpc::Channel> Dial(const std::string& address, const std::string& token) {
  // gRPC would abort on such a header.
  if (!std::ranges::all_of(token, absl::ascii_isgraph)) {
    throw Invalid("the token has a space or an odd character; copy it as the server printed it");
  }
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Callers reconnect by dialling again, which must not inherit the old connection's back-off.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // The window would otherwise grow to hold hundreds of megabytes for a slow reader.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 2 * kPayloadBytes);
  if (!address.starts_with("unix:")) {
    for (const auto& [name, value] : KeepAliveArguments(ContactSeconds())) {
      arguments.SetInt(name, value);
    }
  }
  return grpc::CreateCustomChannel(address, CredentialsFor(address, token), arguments);
}

void AwaitConnection(grpc::Channel& channel) {
  const auto patience = std::chrono::seconds(std::lround(ContactSeconds()));
  channel.WaitForConnected(std::chrono::system_clock::now() + patience);
}

void Identify(grpc::ClientContext& context, const std::string& token) {
  context.AddMetadata(kVersionKey, Version());
  if (!token.empty())
    context.AddMetadata(kAuthorizationKey, kBearer + std::string(SecretOf(token)));
}

void ThrowIfFailed(const grpc::Status& status) {
  if (!status.ok())
    throw Error(static_cast<Code>(status.error_code()), "{}", status.error_message());
}

}  // namespace reprise
