#include "client/commands/follow.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "client/output/run_view.h"

namespace reprise {
namespace {

// Made beforehand, because a signal handler may not format.
std::string farewell;

void Detach(int signal) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, farewell.data(), farewell.size());
  _exit(128 + signal);
}

void DetachOnInterrupt(int64_t run_id) {
  farewell = fmt::format(
      "\ndetached; run {0} goes on. `reprise watch {0}` follows it, `reprise stop {0}` stops it\n",
      run_id);
  std::signal(SIGINT, Detach);
}

}  // namespace

int Follow(Client& client, int64_t run_id, v1::WatchRunRequest request,
           Client::Sink<v1::WatchRunResponse> show) {
  DetachOnInterrupt(run_id);
  request.set_run(std::to_string(run_id));
  return client.Watch(std::move(request), show).state() == v1::RUN_STATE_FAILED ? 1 : 0;
}

int FollowProgress(Client& client, int64_t run_id, std::FILE* lines, int64_t cursor) {
  RunView view(lines);
  v1::WatchRunRequest request;
  request.set_cursor(cursor);
  return Follow(client, run_id, request, [&](const auto& response) { view.Show(response); });
}

int Announce(Client& client, const v1::Run& run, bool follow) {
  fmt::print("{}\n", run.id());
  if (!follow) return 0;
  std::fflush(stdout);
  return FollowProgress(client, run.id(), stderr);
}

}  // namespace reprise
