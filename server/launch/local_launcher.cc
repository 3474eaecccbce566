#include "server/launch/local_launcher.h"

#include <absl/strings/str_split.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>
#include <utility>

#include "common/os/process.h"
#include "common/rpc/protocol.h"
#include "server/launch/worker_program.h"

namespace reprise {
namespace {

// The server may itself be shown only some of the machine's GPUs.
std::string GpuName(int index) {
  const std::optional<std::string> visible = Variable(kGpusVariable);
  if (!visible) return std::to_string(index);
  const std::vector<std::string> names = absl::StrSplit(*visible, ',');
  return std::cmp_less(index, names.size()) ? names[index] : "";
}

class ChildProcess : public WorkerProcess {
 public:
  ChildProcess(pid_t pid, Descriptor output, std::function<void(WorkerExit)> on_exit)
      : pid_(pid), monitor_([pid, output = std::move(output), on_exit = std::move(on_exit)] {
          const std::string tail = ReadTail(output, 4000);
          siginfo_t status{};
          // Not reaped yet, so that its id cannot pass to another process while it may be
          // signalled.
          TEMP_FAILURE_RETRY(waitid(P_PID, pid, &status, WEXITED | WNOWAIT));
          on_exit(DescribeExit(status.si_code != CLD_EXITED, status.si_status, tail));
        }) {}

  ~ChildProcess() override {
    ChildProcess::Kill();
    monitor_.join();
    Reap(pid_);
  }

  void RequestStop() override { kill(pid_, SIGTERM); }
  void Kill() override { killpg(pid_, SIGKILL); }

 private:
  pid_t pid_;
  std::thread monitor_;
};

}  // namespace

LocalLauncher::LocalLauncher(std::filesystem::path program, const std::filesystem::path& home)
    : program_(std::move(program)), environment_(WorkerEnvironment()) {
  environment_.push_back("REPRISE_HOME=" + home.string());
}

std::unique_ptr<WorkerProcess> LocalLauncher::Launch(const LaunchRequest& request,
                                                     std::function<void(WorkerExit)> on_exit) {
  std::vector<std::string> environment = environment_;
  if (request.gpu || (request.resources.has_gpus() && request.resources.gpus() == 0)) {
    const std::string prefix = fmt::format("{}=", kGpusVariable);
    std::erase_if(environment, [&](const std::string& entry) { return entry.starts_with(prefix); });
    environment.push_back(prefix + (request.gpu ? GpuName(*request.gpu) : ""));
  }
  Pipe output;
  const bool on_cpu = request.run_id != 0 && !request.gpu;
  pid_t pid = on_cpu ? nursery_.Fork(environment, request.token, output.writer).value_or(0) : 0;
  if (pid == 0) {
    environment.push_back(fmt::format("{}={}", kWorkerTokenVariable, request.token));
    pid = Spawn({program_}, std::move(environment), output.writer.get(), output.writer.get());
  }
  return std::make_unique<ChildProcess>(pid, std::move(output.reader), std::move(on_exit));
}

}  // namespace reprise
