#include "server/worker/forking.h"

#include <poll.h>
#include <sys/socket.h>

#include <cstdlib>

#include "common/os/parcel.h"
#include "common/os/process.h"
#include "common/rpc/protocol.h"

namespace reprise {
namespace {

void SendOwnId() {
  const pid_t id = getpid();
  if (send(STDOUT_FILENO, &id, sizeof(id), MSG_NOSIGNAL) < 0) std::_Exit(0);
}

// Forks, and ends the parent. Returns once the server has adopted the child.
void BecomeServersChild() {
  const pid_t parent = getpid();
  if (const pid_t child = fork(); child != 0) std::_Exit(child < 0 ? 1 : 0);
  setpgid(0, 0);
  while (getppid() == parent) usleep(100);
}

}  // namespace

void ForkWorkers() {
  SendOwnId();
  for (pollfd server{.fd = STDOUT_FILENO, .events = POLLIN};
       poll(&server, 1, kNurseryIdleMs) > 0;) {
    const std::optional<Parcel> order = ReceiveParcel(STDOUT_FILENO);
    if (!order) break;
    const pid_t go_between = fork();
    if (go_between == 0) {
      BecomeServersChild();
      SendOwnId();
      dup2(order->file.get(), STDOUT_FILENO);
      dup2(order->file.get(), STDERR_FILENO);
      setenv(kWorkerTokenVariable, order->text.c_str(), /*overwrite=*/1);
      return;
    }
    if (go_between < 0 || Reap(go_between) != 0) break;
  }
  std::_Exit(0);
}

}  // namespace reprise
