#include "core/base/hash.h"

#include <xxhash.h>

#include <cerrno>
#include <fstream>
#include <memory>
#include <system_error>

#include "core/base/error.h"

namespace reprise {
namespace {

std::string Hexadecimal(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::string HashBytes(std::string_view bytes) {
  return Hexadecimal(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string HashFile(const std::filesystem::path& file) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::ifstream input(file, std::ios::binary);
  std::string buffer(1 << 16, '\0');
  while (input.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
    XXH3_128bits_update(state.get(), buffer.data(), input.gcount());
  }
  if (!input.eof()) {
    throw Error(Code::kFailedPrecondition, "cannot read {}: {}", file.string(),
                std::generic_category().message(errno));
  }
  return Hexadecimal(XXH3_128bits_digest(state.get()));
}

}  // namespace reprise
