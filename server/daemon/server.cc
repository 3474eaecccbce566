#include "server/daemon/server.h"

#include <fcntl.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdlib>
#include <future>

#include "common/os/process.h"
#include "common/rpc/protocol.h"
#include "server/launch/local_launcher.h"
#include "server/rpc/services.h"
#include "server/runs/placement.h"

namespace reprise {
namespace {

constexpr std::chrono::seconds kCallGrace{1};

void StartLogging(const Home& home, const ServerOptions& options) {
  constexpr size_t kFileBytes = 5 << 20;
  constexpr size_t kOldFiles = 3;
  const auto logger = spdlog::rotating_logger_mt("server", home.log(), kFileBytes, kOldFiles);
  if (!options.detach) {
    logger->sinks().push_back(std::make_shared<spdlog::sinks::stderr_color_sink_mt>(
        Variable("NO_COLOR") ? spdlog::color_mode::never : spdlog::color_mode::automatic));
  }
  logger->set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$ %v");
  logger->set_level(spdlog::level::from_str(options.log_level));
  logger->flush_on(spdlog::level::trace);
  spdlog::set_default_logger(logger);
}

// Threads inherit the mask, so these signals wait for sigwait.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void LeaveStandardStreams(const Home& home) {
  Descriptor file(open(home.stray_output().c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600));
  if (!file) file = Descriptor(open("/dev/null", O_WRONLY));
  dup2(file.get(), STDOUT_FILENO);
  dup2(file.get(), STDERR_FILENO);
}

std::unique_ptr<grpc::Server> Listen(const Home& home, grpc::Service& api, grpc::Service& workers) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.AddListeningPort(home.Address(), grpc::InsecureServerCredentials());
  // The window would otherwise grow, and a fast worker would fill the server's memory.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, int{2 * kPayloadBytes});
  builder.RegisterService(&api).RegisterService(&workers);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server)
    throw Error(Code::kFailedPrecondition, "cannot listen on {}", home.socket().string());
  return server;
}

}  // namespace

void RunServer(const ServerOptions& options) {
  umask(S_IRWXG | S_IRWXO);
  const Home home;
  if (options.detach && daemon(/*nochdir=*/0, /*noclose=*/1) != 0) throw SystemError("detach");
  const sigset_t stop_signals = BlockStopSignals();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  const Descriptor lock = home.LockForServer();
  StartLogging(home, options);

  Store store(home.database());
  store.AddFollowUp(SettleDependents);
  LocalLauncher launcher(SiblingProgram("reprise-worker"), home.folder());
  Dispatcher dispatcher(store, launcher, options.queue);
  TaskRunner tasks(launcher, std::max(2, AvailableCores()));
  const Backend backend{home, store, dispatcher, tasks};
  const auto api = MakePublicService(backend);
  const auto workers = MakeWorkerService(backend);
  const std::unique_ptr<grpc::Server> server = Listen(home, *api, *workers);
  dispatcher.Wake();
  spdlog::info("reprise {} listens on {}, with {} cores", Version(), home.socket().string(),
               options.queue.capacity.cores);
  if (options.detach) LeaveStandardStreams(home);

  int signal = 0;
  sigwait(&stop_signals, &signal);
  spdlog::info("stopping: running jobs store a snapshot and stay queued");
  server->GetHealthCheckService()->Shutdown();
  dispatcher.Drain();
  store.changes().Close();
  const auto shutdown = std::async(std::launch::async, [&] { server->Shutdown(); });
  if (shutdown.wait_for(kCallGrace) == std::future_status::timeout) {
    // Not even a deadline ends a write to a suspended client. The store needs no farewell.
    spdlog::info("stopped, cutting off the calls that remain");
    std::_Exit(0);
  }
  spdlog::info("stopped");
}

}  // namespace reprise
