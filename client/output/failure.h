#pragma once

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "common/text/printable.h"
#include "core/base/error.h"

namespace reprise {

constexpr int kWrongUsage = 2;

// Prints it on standard error, and returns the exit status that it calls for.
inline int ReportFailure(const std::exception& failure) {
  std::fflush(stdout);
  std::fprintf(stderr, "reprise: %s\n", PrintableLines(failure.what()).c_str());
  const auto* error = dynamic_cast<const Error*>(&failure);
  return error != nullptr && error->code() == Code::kInvalidArgument ? kWrongUsage : EXIT_FAILURE;
}

}  // namespace reprise
