#pragma once

#include <string>
#include <vector>

#include "common/os/process.h"
#include "core/base/error.h"

namespace reprise {

// Becomes reprise-gateway, which has all that needs HTTP.
[[noreturn]] inline void ExecGateway(std::vector<std::string> arguments) {
  const std::string program = SiblingProgram("reprise-gateway");
  if (!std::filesystem::exists(program))
    throw Error(Code::kNotFound, "{} is not built; `scripts/run ui` builds it", program);
  arguments.insert(arguments.begin(), program);
  Exec(std::move(arguments));
}

}  // namespace reprise
