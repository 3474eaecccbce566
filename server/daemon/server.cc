#include "server/daemon/server.h"

#include <absl/log/globals.h>
#include <fcntl.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <malloc.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdlib>
#include <future>
#include <list>

#include "common/os/process.h"
#include "common/rpc/protocol.h"
#include "server/daemon/executor.h"
#include "server/daemon/identity.h"
#include "server/launch/local_launcher.h"
#include "server/rpc/edge.h"
#include "server/rpc/services.h"
#include "server/runs/placement.h"
#include "server/sweeps/sweeps.h"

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
  // gRPC would print a line for each stranger's failed handshake, without bound.
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kWarning);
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

DataRoots ResolveRoots(const std::vector<std::string>& folders, const Home& home) {
  DataRoots roots{.closed = canonical(home.folder())};
  for (const std::string& folder : folders) {
    const std::filesystem::path given =
        (std::filesystem::absolute(folder) / "").lexically_normal().parent_path();
    const std::filesystem::path real = std::filesystem::canonical(folder);
    roots.folders.push_back(real);
    if (std::error_code absent; given != real && canonical(given, absent) == real) {
      roots.folders.push_back(given);
    }
  }
  return roots;
}

// Never in the log, which gets passed around.
void TellHowToConnect(const Home& home, const Port& port, bool print) {
  const std::string line = fmt::format("export REPRISE_SERVER='{}' REPRISE_TOKEN={}{}\n",
                                       port.address(), ClientSecret(home), port.token_suffix());
  WritePrivateFile(home.connection(), line);
  if (!print) return;
  fmt::print(stderr, "a client connects with:\n");
  fmt::print("{}", line);
  std::fflush(stdout);
}

}  // namespace

void RunServer(const ServerOptions& options) {
  // gRPC's threads come and go, and each arena that they visit would keep its own freed chunks.
  mallopt(M_ARENA_MAX, 2);
  umask(S_IRWXG | S_IRWXO);
  const Home home;
  SetRemoteRoots(ResolveRoots(options.remote.data_roots, home));
  if (options.detach && daemon(/*nochdir=*/0, /*noclose=*/1) != 0) throw SystemError("detach");
  const sigset_t stop_signals = BlockStopSignals();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  const Descriptor lock = home.LockForServer();
  StartLogging(home, options);

  Store store(home.database());
  store.AddFollowUp(SettleDependents);
  store.AddFollowUp(SettleTrial);
  LocalLauncher launcher(SiblingProgram("reprise-worker"), home.folder());
  const auto slurm = ChooseExecutor(home, options.executor, options.slurm);
  Dispatcher dispatcher(store, slurm ? static_cast<Launcher&>(*slurm) : launcher, options.queue);
  TaskRunner tasks(launcher, std::max(2, AvailableCores()));
  const Backend backend{home, store, dispatcher, tasks};
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  std::list<Port> ports;
  std::filesystem::remove(home.connection());
  if (!options.remote.listen.empty()) {
    const Port& port = ports.emplace_back(backend, options.remote, /*always_tls=*/slurm != nullptr);
    if (slurm) slurm->Start({port.address(), port.token_suffix(), options.remote.contact_seconds});
    spdlog::info("remote clients connect to {}", port.address());
    TellHowToConnect(home, port, !options.detach);
  }
  // Last, since a server that listens here counts as started.
  ports.emplace_back(backend);
  dispatcher.Wake();
  spdlog::info("reprise {} listens on {}, with {}", Version(), home.socket().string(),
               slurm ? "Slurm" : fmt::format("{} cores", options.queue.capacity.cores));
  if (options.detach) LeaveStandardStreams(home);

  int signal = 0;
  sigwait(&stop_signals, &signal);
  spdlog::info("stopping: running jobs store a snapshot and stay queued");
  for (Port& port : ports) port.server().GetHealthCheckService()->Shutdown();
  dispatcher.Drain();
  store.changes().Close();
  const auto shutdown = std::async(std::launch::async, [&] {
    for (Port& port : ports) port.server().Shutdown();
  });
  if (shutdown.wait_for(kCallGrace) == std::future_status::timeout) {
    // Not even a deadline ends a write to a suspended client. The store needs no farewell.
    spdlog::info("stopped, cutting off the calls that remain");
    std::_Exit(0);
  }
  spdlog::info("stopped");
}

}  // namespace reprise
