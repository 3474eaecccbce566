#include "tests/support/program.h"

#include <fcntl.h>

#include <csignal>
#include <fstream>
#include <limits>
#include <thread>

#include "common/os/process.h"
#include "core/base/file.h"

namespace reprise {

std::string FileBytes(const std::filesystem::path& file) {
  return ReadWholeFile(file, std::numeric_limits<uintmax_t>::max());
}

Program::Program(std::vector<std::string> arguments, const std::vector<std::string>& variables) {
  std::vector<std::string> environment = Environment();
  std::erase_if(environment, [](const std::string& v) { return v.starts_with("REPRISE_"); });
  for (const std::string& variable : variables) {
    const std::string name = variable.substr(0, variable.find('=') + 1);
    std::erase_if(environment, [&](const std::string& v) { return v.starts_with(name); });
    environment.push_back(variable);
  }
  const Descriptor out(open(folder_.Write("out", "").c_str(), O_WRONLY | O_CLOEXEC));
  const Descriptor err(open(folder_.Write("err", "").c_str(), O_WRONLY | O_CLOEXEC));
  pid_ = Spawn(std::move(arguments), std::move(environment), out.get(), err.get());
}

Program::~Program() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  Reap(pid_);
}

Finished Program::Wait() {
  const int status = Reap(std::exchange(pid_, 0));
  return {.status = status, .out = Out(), .err = Err()};
}

void Await(const char* what, absl::FunctionRef<bool()> condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw Error(Code::kDeadlineExceeded, "waited in vain for {}", what);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

bool IsAlive(pid_t pid) {
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), status);
  return !status.empty() && status.find(") Z ") == std::string::npos;
}

bool FullSize() { return Variable("REPRISE_FULL").has_value(); }

bool Sanitized() { return Variable("ASAN_OPTIONS").has_value(); }

}  // namespace reprise
