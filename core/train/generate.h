#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "reprise/v1/spec.pb.h"

namespace reprise {

struct Sampling {
  std::string prompt;  // Empty for a line break.
  int64_t length = 200;
  double temperature = 1;  // 0 takes the likeliest character.
  uint64_t seed = 0;
};

// The characters with which a language model's snapshot continues the prompt. Needs no data file.
// Throws kFailedPrecondition for a run that was not trained on running text.
std::string Generate(const v1::JobSpec& spec, std::string_view snapshot, const Sampling& sampling);

}  // namespace reprise
