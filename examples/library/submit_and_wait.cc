// Has the server train a spec, and prints the run's metrics at its best snapshot.
//   submit_and_wait SPEC [key=value...]

#include <fmt/format.h>

#include "client/api/client.h"
#include "core/spec/load.h"

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::invalid_argument("usage: submit_and_wait SPEC [key=value...]");
    const std::vector<std::string> overrides(argv + 2, argv + argc);
    reprise::v1::SubmitRunRequest request;
    *request.mutable_spec() = reprise::LoadSpec(argv[1], overrides);
    reprise::Client client;
    const reprise::v1::Run run = client.Wait(std::to_string(client.Submit(request).id()));
    if (run.state() != reprise::v1::RUN_STATE_SUCCEEDED) throw std::runtime_error(run.reason());
    for (const auto& [name, value] : run.best()) fmt::println("{} {}", name, value);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
