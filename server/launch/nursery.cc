#include "server/launch/nursery.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <array>
#include <csignal>

#include "common/os/parcel.h"
#include "common/os/process.h"
#include "common/rpc/protocol.h"

namespace reprise {
namespace {

// The nursery sends its own id once it has loaded, and then each worker sends its own. 0 means that
// the nursery has ended, and nothing that it is silent.
std::optional<pid_t> ReceiveId(const Descriptor& socket, int timeout_ms) {
  pollfd input{.fd = socket.get(), .events = POLLIN};
  if (TEMP_FAILURE_RETRY(poll(&input, 1, timeout_ms)) <= 0) return std::nullopt;
  pid_t id = 0;
  return recv(socket.get(), &id, sizeof(id), 0) == sizeof(id) ? id : 0;
}

}  // namespace

std::optional<pid_t> Nursery::Fork(std::vector<std::string> environment, const std::string& token,
                                   const Descriptor& output) {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  const bool in_demand = last_call_ > now - std::chrono::milliseconds(kNurseryIdleMs);
  last_call_ = now;
  if (process_ != 0) {
    ready_ = ready_ || ReceiveId(socket_, 0).has_value();
    if (!ready_) return std::nullopt;
    if (SendParcel(socket_.get(), token, output)) {
      if (const pid_t worker = ReceiveId(socket_, kNurseryIdleMs).value_or(0)) return worker;
    }
    Dismiss();
  }
  if (in_demand) Open(std::move(environment));
  return std::nullopt;
}

void Nursery::Open(std::vector<std::string> environment) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw SystemError("make a socket");
  socket_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  // Each worker is orphaned at birth, and so passes to this process.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  environment.push_back(fmt::format("{}=1", kNurseryVariable));
  process_ = Spawn({program_}, std::move(environment), far_end.get(), STDERR_FILENO);
}

void Nursery::Dismiss() {
  socket_ = Descriptor();
  ready_ = false;
  if (process_ == 0) return;
  killpg(process_, SIGKILL);
  Reap(std::exchange(process_, 0));
}

}  // namespace reprise
