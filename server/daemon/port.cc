#include "server/daemon/port.h"

#include <grpcpp/security/server_credentials.h>

#include "common/os/process.h"
#include "common/rpc/calls.h"
#include "common/rpc/security.h"
#include "server/daemon/identity.h"
#include "server/rpc/gate.h"

namespace reprise {
namespace {

std::string PublicAddress(const RemoteOptions& options, int port) {
  std::string host = options.advertise;
  if (host.find(':') != std::string::npos && !host.ends_with(']')) return host;
  if (host.empty()) host = options.listen.substr(0, options.listen.rfind(':'));
  if (host == "0.0.0.0" || host == "[::]") host = HostName();
  return fmt::format("{}:{}", host, port);
}

}  // namespace

Port::Port(const Backend& backend) {
  grpc::ServerBuilder builder;
  builder.AddListeningPort(backend.home.Address(), grpc::InsecureServerCredentials());
  Start(backend, builder, backend.home.socket());
}

Port::Port(const Backend& backend, const RemoteOptions& options, bool always_tls) {
  std::shared_ptr<grpc::ServerCredentials> credentials;
  if (IsLoopback(options.listen) && !always_tls) {
    credentials = grpc::experimental::LocalServerCredentials(LOCAL_TCP);
  } else {
    const Certificate certificate = ServerCertificate(backend.home);
    grpc::SslServerCredentialsOptions tls;
    tls.pem_key_cert_pairs = {{.private_key = certificate.key_pem, .cert_chain = certificate.pem}};
    credentials = grpc::SslServerCredentials(tls);
    token_suffix_ = "." + certificate.fingerprint;
  }
  const auto is_worker = [&dispatcher = backend.dispatcher](std::string_view token) {
    return dispatcher.HasWorker(token);
  };
  credentials->SetAuthMetadataProcessor(MakeGate(ClientSecret(backend.home), is_worker));

  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort(options.listen, credentials, &port);
  // Otherwise a second server could share the port, and take half of the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  for (const auto& [name, value] : KeepAliveArguments(options.contact_seconds)) {
    builder.AddChannelArgument(name, value);
  }
  Start(backend, builder, options.listen);
  address_ = PublicAddress(options, port);
}

void Port::Start(const Backend& backend, grpc::ServerBuilder& builder, const std::string& where) {
  // The window would otherwise grow, and a fast worker would fill the server's memory.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, int{2 * kPayloadBytes});
  api_ = MakePublicService(backend);
  workers_ = MakeWorkerService(backend);
  builder.RegisterService(api_.get()).RegisterService(workers_.get());
  server_ = builder.BuildAndStart();
  if (!server_) throw Error(Code::kFailedPrecondition, "cannot listen on {}", where);
}

}  // namespace reprise
