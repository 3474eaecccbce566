#include <sys/prctl.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "common/os/home.h"
#include "common/os/process.h"
#include "common/rpc/data_roots.h"
#include "common/rpc/protocol.h"
#include "common/text/printable.h"
#include "server/worker/assignments.h"
#include "server/worker/forking.h"

namespace reprise {
namespace {

worker::v1::Ending FailedEnding(Code code, std::string_view message) {
  worker::v1::Ending ending;
  ending.set_error_code(static_cast<int>(code));
  ending.set_message(Shortened(PrintableLines(message), 8000));
  return ending;
}

// The work's own failure is reported. A failure to report is thrown, and the server sees a crash.
void WorkerMain() {
  if (Variable(kNurseryVariable)) ForkWorkers();
  const std::optional<std::string> token = Variable(kWorkerTokenVariable);
  if (!token) throw Invalid("only reprise-server starts this program; use `reprise submit`");
  const std::optional<std::string> address = Variable(kServerVariable);
  std::optional<Home> home;
  if (!address) {
    // No orphans. Had the server died before this line, the first call would fail instead.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    home.emplace();
  }
  ServerLink link(home ? home->Address() : address.value_or(""), *token);
  Outbox outbox(link);
  worker::v1::Ending ending;
  try {
    FetchedWork work = link.Fetch();
    if (work.assignment.has_data_roots()) ConfineProcess(RootsOf(work.assignment.data_roots()));
    ending = Perform(std::move(work), outbox);
  } catch (const Error& error) {
    if (error.code() == Code::kUnavailable) throw;
    ending = FailedEnding(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    ending = FailedEnding(Code::kResourceExhausted,
                          "out of memory; try a smaller train.batch_size or model");
  } catch (const std::exception& error) {
    ending = FailedEnding(Code::kInternal, error.what());
  }
  outbox.Close();
  link.Finish(ending);
  // The next job waits for these cores, and unloading LibTorch takes a while.
  std::_Exit(0);
}

}  // namespace
}  // namespace reprise

int main() try { reprise::WorkerMain(); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
