#pragma once

#include <sys/random.h>

#include <array>
#include <cstdint>
#include <string>

#include "common/os/descriptor.h"

namespace reprise {

// 128 bits that nobody can guess, in hexadecimal.
inline std::string NewToken() {
  std::array<uint64_t, 2> bits{};
  if (getrandom(bits.data(), sizeof(bits), 0) != sizeof(bits)) throw SystemError("draw a token");
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

}  // namespace reprise
