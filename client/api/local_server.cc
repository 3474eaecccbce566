#include "client/api/local_server.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "common/os/process.h"

namespace reprise {
namespace {

constexpr std::chrono::milliseconds kLockPoll{3};

// A program that links this library has no server beside it, and leaves the search to PATH.
std::string ServerProgram() {
  const std::filesystem::path sibling = SiblingProgram("reprise-server");
  return exists(sibling) ? sibling : sibling.filename();
}

// Returns what the server said before it was ready or ended, which is nothing if all went well.
std::string StartDetached(const Home& home, const std::vector<std::string>& options) {
  std::vector<std::string> arguments = {ServerProgram(), "--detach"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  std::vector<std::string> environment = Environment();
  std::erase_if(environment, [](const std::string& v) { return v.starts_with("REPRISE_HOME="); });
  environment.push_back("REPRISE_HOME=" + home.folder().string());
  Pipe output;
  const pid_t parent = Spawn(arguments, environment, output.writer.get(), output.writer.get());
  output.writer = Descriptor();
  const std::string said = ReadTail(output.reader, 4000);
  const std::string_view cause =
      absl::StripPrefix(absl::StripAsciiWhitespace(said), "reprise-server: ");
  if (Reap(parent) == 2) throw Invalid("{}", cause);
  return std::string(cause);
}

}  // namespace

bool EnsureServer(const Home& home, const std::vector<std::string>& options) {
  // Long enough for one that is stopping to store its snapshots, or one that is starting to
  // migrate.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  bool started = false;
  while (!home.ServerListens()) {
    if (const auto process = home.ServerProcess()) {
      if (std::chrono::steady_clock::now() > deadline) {
        throw Error(Code::kDeadlineExceeded, "the server (process {}) does not listen; see {}",
                    *process, home.log().string());
      }
      std::this_thread::sleep_for(kLockPoll);
      continue;
    }
    const std::string complaint = StartDetached(home, options);
    if (!home.ServerProcess()) {
      throw Error(Code::kFailedPrecondition, "the server did not start: {}",
                  complaint.empty() ? "see " + home.log().string() : complaint);
    }
    started = complaint.empty();
  }
  return started;
}

bool StopServer(const Home& home) {
  const auto process = home.ServerProcess();
  if (!process) return false;
  if (*process <= 0) {
    throw Error(Code::kFailedPrecondition, "the server runs in another container; stop it there");
  }
  if (kill(*process, SIGTERM) != 0 && errno != ESRCH) throw SystemError("signal the server");
  while (home.ServerProcess() == process) std::this_thread::sleep_for(kLockPoll);
  return true;
}

}  // namespace reprise
