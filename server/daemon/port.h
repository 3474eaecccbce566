#pragma once

#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <memory>
#include <string>
#include <vector>

#include "common/rpc/protocol.h"
#include "server/rpc/services.h"

namespace reprise {

struct RemoteOptions {
  // HOST:PORT, or empty for no TCP port.
  std::string listen;
  // The HOST or HOST:PORT by which others reach it, where that differs.
  std::string advertise;
  std::vector<std::string> data_roots;
  double contact_seconds = kContactSeconds;
};

// The services, at one address. Calls may arrive as soon as it is constructed.
class Port {
 public:
  // On the home's socket, which only its user can reach.
  explicit Port(const Backend& backend);
  // On TCP, behind a token, and with TLS off loopback or always.
  Port(const Backend& backend, const RemoteOptions& options, bool always_tls);

  grpc::Server& server() { return *server_; }

  // On TCP: where others find it, and what follows the secret in a token for it.
  const std::string& address() const { return address_; }
  const std::string& token_suffix() const { return token_suffix_; }

 private:
  void Start(const Backend& backend, grpc::ServerBuilder& builder, const std::string& where);

  std::string address_;
  std::string token_suffix_;
  std::unique_ptr<grpc::Service> api_;
  std::unique_ptr<grpc::Service> workers_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace reprise
