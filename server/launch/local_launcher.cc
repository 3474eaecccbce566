#include "server/launch/local_launcher.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include "common/os/process.h"
#include "common/rpc/protocol.h"

namespace reprise {
namespace {

constexpr const char* kGpusVariable = "CUDA_VISIBLE_DEVICES";

// A run's results must not depend on the shell that happened to start the server.
bool IsWithheld(std::string_view variable) {
  constexpr std::array kPrefixes = {"OMP_",          "GOMP_",     "KMP_",
                                    "MKL_",          "OPENBLAS_", "ONEDNN_DEFAULT_",
                                    "DNNL_DEFAULT_", "REPRISE_",  "GLIBC_TUNABLES="};
  return std::ranges::any_of(kPrefixes,
                             [&](const char* prefix) { return variable.starts_with(prefix); });
}

// The server may itself be shown only some of the machine's GPUs.
std::string GpuName(int index) {
  const std::optional<std::string> visible = Variable(kGpusVariable);
  if (!visible) return std::to_string(index);
  const std::vector<std::string> names = absl::StrSplit(*visible, ',');
  return std::cmp_less(index, names.size()) ? names[index] : "";
}

WorkerExit DescribeExit(const siginfo_t& status, std::string_view output) {
  const bool signalled = status.si_code != CLD_EXITED;
  const char* const name = signalled ? sigabbrev_np(status.si_status) : nullptr;
  WorkerExit exit{.terminated = signalled && status.si_status == SIGTERM};
  exit.description =
      name != nullptr
          ? fmt::format("the worker was killed by SIG{} ({})", name, sigdescr_np(status.si_status))
          : fmt::format("the worker ended with {} {}", signalled ? "signal" : "status",
                        status.si_status);
  output = absl::StripAsciiWhitespace(output);
  if (!output.empty()) exit.description += fmt::format("; its output ends:\n{}", output);
  return exit;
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
          on_exit(DescribeExit(status, tail));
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
    : program_(std::move(program)), environment_(Environment()) {
  std::erase_if(environment_, IsWithheld);
  environment_.push_back("REPRISE_HOME=" + home.string());
  // Huge pages for all that malloc hands out make heavy models about 7% faster.
  environment_.emplace_back("GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
}

std::unique_ptr<WorkerProcess> LocalLauncher::Launch(const LaunchRequest& request,
                                                     std::function<void(WorkerExit)> on_exit) {
  std::vector<std::string> environment = environment_;
  environment.push_back(fmt::format("{}={}", kWorkerTokenVariable, request.token));
  if (request.gpu || (request.resources.has_gpus() && request.resources.gpus() == 0)) {
    const std::string prefix = fmt::format("{}=", kGpusVariable);
    std::erase_if(environment, [&](const std::string& entry) { return entry.starts_with(prefix); });
    environment.push_back(prefix + (request.gpu ? GpuName(*request.gpu) : ""));
  }
  Pipe output;
  const pid_t pid =
      Spawn({program_}, std::move(environment), output.writer.get(), output.writer.get());
  return std::make_unique<ChildProcess>(pid, std::move(output.reader), std::move(on_exit));
}

}  // namespace reprise
