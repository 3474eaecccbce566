#include "client/commands/follow.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "client/output/json.h"
#include "client/output/run_view.h"
#include "client/output/sweep_view.h"

namespace reprise {
namespace {

// Made beforehand, because a signal handler may not format.
std::string farewell;

void Detach(int signal) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, farewell.data(), farewell.size());
  _exit(128 + signal);
}

void DetachOnInterrupt(const char* noun, int64_t id, const char* command) {
  farewell = fmt::format(
      "\ndetached; {0} {1} goes on. `{2} watch {1}` follows it, `{2} stop {1}` stops it\n", noun,
      id, command);
  std::signal(SIGINT, Detach);
}

}  // namespace

int Follow(Client& client, int64_t run_id, v1::WatchRunRequest request,
           Client::Sink<v1::WatchRunResponse> show) {
  DetachOnInterrupt("run", run_id, "reprise");
  request.set_run(std::to_string(run_id));
  return client.Watch(std::move(request), show).state() == v1::RUN_STATE_FAILED ? 1 : 0;
}

int FollowProgress(Client& client, int64_t run_id, std::FILE* lines, int64_t cursor) {
  RunView view(lines);
  v1::WatchRunRequest request;
  request.set_cursor(cursor);
  return Follow(client, run_id, request, [&](const auto& response) { view.Show(response); });
}

int FollowSweep(Client& client, int64_t sweep_id, std::FILE* lines, bool json) {
  constexpr int kLeaders = 10;
  DetachOnInterrupt("sweep", sweep_id, "reprise sweep");
  SweepView view(lines);
  const auto last = client.WatchSweep(sweep_id, kLeaders, [&](const v1::GetSweepResponse& now) {
    json ? fmt::print(lines, "{}\n", ToJson(now)) : view.Show(now);
    std::fflush(lines);
  });
  return last.sweep().state() == v1::RUN_STATE_FAILED ? 1 : 0;
}

int Announce(Client& client, const v1::Run& run, bool follow) {
  fmt::print("{}\n", run.id());
  if (!follow) return 0;
  std::fflush(stdout);
  return FollowProgress(client, run.id(), stderr);
}

}  // namespace reprise
