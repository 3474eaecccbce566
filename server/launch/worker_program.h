#pragma once

// What is the same wherever a worker runs.

#include <string>
#include <string_view>
#include <vector>

#include "server/launch/launcher.h"

namespace reprise {

constexpr const char* kGpusVariable = "CUDA_VISIBLE_DEVICES";

// The server's variables, less those that would change a run's results.
std::vector<std::string> WorkerEnvironment();

// `number` is the signal or the exit status.
WorkerExit DescribeExit(bool signalled, int number, std::string_view output);

}  // namespace reprise
