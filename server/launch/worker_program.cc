#include "server/launch/worker_program.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "common/os/process.h"

namespace reprise {
namespace {

// A run's results must not depend on the shell that happened to start the server.
bool IsWithheld(std::string_view variable) {
  constexpr std::array kPrefixes = {"OMP_",          "GOMP_",     "KMP_",
                                    "MKL_",          "OPENBLAS_", "ONEDNN_DEFAULT_",
                                    "DNNL_DEFAULT_", "REPRISE_",  "GLIBC_TUNABLES="};
  return std::ranges::any_of(kPrefixes,
                             [&](const char* prefix) { return variable.starts_with(prefix); });
}

}  // namespace

std::vector<std::string> WorkerEnvironment() {
  std::vector<std::string> environment = Environment();
  std::erase_if(environment, IsWithheld);
  // Huge pages for all that malloc hands out make heavy models about 7% faster.
  environment.emplace_back("GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
  return environment;
}

WorkerExit DescribeExit(bool signalled, int number, std::string_view output) {
  const char* const name = signalled ? sigabbrev_np(number) : nullptr;
  WorkerExit exit{.terminated = signalled && number == SIGTERM};
  exit.description =
      name != nullptr
          ? fmt::format("the worker was killed by SIG{} ({})", name, sigdescr_np(number))
          : fmt::format("the worker ended with {} {}", signalled ? "signal" : "status", number);
  output = absl::StripAsciiWhitespace(output);
  if (!output.empty()) exit.description += fmt::format("; its output ends:\n{}", output);
  return exit;
}

}  // namespace reprise
