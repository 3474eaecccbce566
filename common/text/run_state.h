#pragma once

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <string>

#include "reprise/v1/run.pb.h"

namespace reprise {

// `queued`, `running` and so on.
inline std::string StateName(v1::RunState state) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::RunState_Name(state), "RUN_STATE_"));
}

// Whether nothing will happen to the run until someone asks.
inline bool AtRest(v1::RunState state) {
  return state == v1::RUN_STATE_STOPPED || state == v1::RUN_STATE_SUCCEEDED ||
         state == v1::RUN_STATE_FAILED;
}

}  // namespace reprise
