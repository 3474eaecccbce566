#include "client/gateway/serve.h"

#include <httplib.h>

#include <csignal>

#include "client/gateway/access.h"
#include "client/gateway/calls.h"
#include "client/gateway/failure.h"
#include "client/gateway/guard.h"
#include "client/gateway/mlflow/routes.h"
#include "client/gateway/page.h"

namespace reprise {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr int kUsualPort = 7377;

// Returns the port. Unless it is insisted on, any will do where the wanted one is taken.
int Bind(httplib::Server& server, int wanted, bool insisted) {
  // The library's own choice, SO_REUSEPORT, would let a second program share the port.
  server.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });
  if (wanted != 0) {
    if (server.bind_to_port(kLoopback, wanted)) return wanted;
    if (insisted) throw SystemError(fmt::format("listen on port {}", wanted));
    // A failed bind takes the server out of service, and this puts it back.
    server.stop();
  }
  const int port = server.bind_to_any_port(kLoopback);
  if (port < 0) throw SystemError("listen on loopback");
  return port;
}

Access Listen(httplib::Server& server, const AccessFile& file, const ServeOptions& asked) {
  const bool first = file.Claim();
  if (!first && asked.new_token)
    throw Error(Code::kFailedPrecondition, "another `reprise ui` holds the token; close it first");
  Access access = first ? file.Load() : Access();
  const int kept_port = access.port;
  const int port = Bind(server, asked.port.value_or(kept_port != 0 ? kept_port : kUsualPort),
                        asked.port.has_value());
  // A script may have shown the token to whatever has the port now.
  const bool displaced = !asked.port && kept_port != 0 && port != kept_port;
  if (displaced || asked.new_token) access = Access();
  access.port = port;
  if (displaced)
    fmt::print(stderr, "port {} is taken, so the port and the token are new\n", kept_port);
  if (first) {
    file.Save(access);
  } else {
    fmt::print(stderr, "another `reprise ui` is open, so this one's token ends with it\n");
  }
  return access;
}

void RequireBounded(const httplib::Request& request) {
  constexpr size_t kLongestPath = 2048;  // Routes are regular expressions, which recurse.
  constexpr size_t kLargestBody = 3 << 20;
  if (request.path.size() > kLongestPath)
    throw Invalid("a path takes at most {} bytes", kLongestPath);
  if (mlflow::IsUpload(request)) return;
  if (request.has_header("Transfer-Encoding") ||
      request.get_header_value_u64("Content-Length") > kLargestBody) {
    throw Invalid("a request needs a Content-Length, of at most {} bytes", kLargestBody);
  }
}

httplib::Server::HandlerResponse Admit(const Guard& guard, const httplib::Request& request,
                                       httplib::Response& response) {
  Guard::CheckSource(request);
  if (request.path.starts_with("/api/") || mlflow::IsMlflowRequest(request)) {
    guard.CheckToken(request);
    RequireBounded(request);
    return httplib::Server::HandlerResponse::Unhandled;
  }
  if (guard.AdmitToPage(request, response)) {
    ServePage(request, response);
  } else {
    ServeLockedPage(response);
  }
  return httplib::Server::HandlerResponse::Handled;
}

// A script whose reply is lost sends its request again, and `runs/create` would then make a second
// run. A second signal does not wait.
void StopGentlyOnSignals(httplib::Server& server, const AccessFile& file) {
  static httplib::Server* const kServer = &server;
  static const AccessFile* const kFile = &file;
  struct sigaction action{};
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  action.sa_handler = [](int) {
    if (!kServer->is_running()) _exit(EXIT_SUCCESS);
    kServer->stop();
    kFile->Release();
  };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // As `nohup` leaves it.
    if (std::signal(signal, SIG_IGN) != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

}  // namespace

void ServeGateway(const ServeOptions& asked) {
  constexpr size_t kStandingThreads = 8;
  // Each script that is logging keeps a connection, and each connection a thread.
  constexpr size_t kMostThreads = 512;
  ClientOptions options = ClientOptions::FromEnvironment();
  // Starts the local server. While this lives, gRPC does not shut down between requests.
  Client first(options);
  first.GetServer();
  // A page that is left open must not undo `server stop`.
  options.starts_server = false;

  const AccessFile file{Home()};
  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kStandingThreads, kMostThreads); };
  server.set_tcp_nodelay(true);
  server.set_keep_alive_max_count(SIZE_MAX);
  server.set_payload_max_length(SIZE_MAX);
  server.set_read_timeout(std::chrono::minutes(1));
  server.set_write_timeout(std::chrono::minutes(1));
  server.set_default_headers(Guard::ProtectiveHeaders());
  server.set_exception_handler(ReplyWithFailure);
  const Access access = Listen(server, file, asked);
  const Guard guard(access);
  server.set_pre_routing_handler(std::bind_front(Admit, std::cref(guard)));
  AddCalls(server, options);
  mlflow::AddRoutes(server, options);
  StopGentlyOnSignals(server, file);

  fmt::print("{0}/?token={1}\nexport MLFLOW_TRACKING_URI={0}\nexport MLFLOW_TRACKING_TOKEN={1}\n",
             fmt::format("http://{}:{}", kLoopback, access.port), access.token);
  std::fflush(stdout);
  fmt::print(stderr,
             "open the link for the dashboard, and set the variables for scripts that log with "
             "MLflow; Ctrl-C closes both, and Reprise's own runs go on\n");
  if (!server.listen_after_bind()) throw SystemError("accept a connection");
}

}  // namespace reprise
