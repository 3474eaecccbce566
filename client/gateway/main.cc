// reprise-gateway [PORT], which `reprise ui` starts.

#include <httplib.h>

#include <optional>

#include "client/gateway/calls.h"
#include "client/gateway/failure.h"
#include "client/gateway/guard.h"
#include "client/gateway/page.h"
#include "common/os/descriptor.h"
#include "common/text/printable.h"

namespace reprise {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr int kUsualPort = 7377;
constexpr size_t kLargestBody = size_t{4} << 20;

// Returns the port. Without one asked for, any will do where the usual one is taken.
int Bind(httplib::Server& server, std::optional<int> asked) {
  // The library's own choice, SO_REUSEPORT, would let a second program share the port.
  server.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });
  if (const int port = asked.value_or(kUsualPort); port != 0) {
    if (server.bind_to_port(kLoopback, port)) return port;
    if (asked) throw SystemError(fmt::format("listen on port {}", port));
    // A failed bind takes the server out of service, and this puts it back.
    server.stop();
  }
  const int port = server.bind_to_any_port(kLoopback);
  if (port < 0) throw SystemError("listen on loopback");
  return port;
}

void ServeDashboard(std::optional<int> asked_port) {
  ClientOptions options = ClientOptions::FromEnvironment();
  // Starts the local server. While this lives, gRPC does not shut down between requests.
  Client first(options);
  first.GetServer();
  // A page that is left open must not undo `server stop`.
  options.starts_server = false;

  const Guard guard;
  httplib::Server server;
  server.set_tcp_nodelay(true);
  server.set_payload_max_length(kLargestBody);
  server.set_default_headers(Guard::ProtectiveHeaders());
  server.set_exception_handler(ReplyWithFailure);
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    Guard::CheckSource(request);
    if (request.path.starts_with("/api/")) {
      guard.CheckToken(request);
      return httplib::Server::HandlerResponse::Unhandled;
    }
    if (guard.AdmitToPage(request, response)) {
      ServePage(request, response);
    } else {
      ServeLockedPage(response);
    }
    return httplib::Server::HandlerResponse::Handled;
  });
  AddCalls(server, options);

  const int port = Bind(server, asked_port);
  fmt::print("http://{}:{}/?token={}\n", kLoopback, port, guard.token());
  std::fflush(stdout);
  fmt::print(stderr, "open this link for the dashboard; Ctrl-C closes it, and runs go on\n");
  if (!server.listen_after_bind()) throw SystemError("accept a connection");
}

}  // namespace
}  // namespace reprise

int main(int argc, char** argv) try {
  reprise::ServeDashboard(argc > 1 ? std::optional(std::stoi(argv[1])) : std::nullopt);
} catch (const std::exception& error) {
  std::fprintf(stderr, "reprise: %s\n", reprise::PrintableLines(error.what()).c_str());
  return EXIT_FAILURE;
}
