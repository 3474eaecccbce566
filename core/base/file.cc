#include "core/base/file.h"

#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/base/data_roots.h"
#include "core/base/error.h"

namespace reprise {

void CheckReadable(const std::filesystem::path& file) {
  RequireAllowed(file);
  if (access(file.c_str(), R_OK) != 0) {
    throw Invalid("cannot read {}: {}", file.string(), std::generic_category().message(errno));
  }
  if (!std::filesystem::is_regular_file(file)) {
    throw Invalid("cannot read {}: it is not a regular file", file.string());
  }
}

std::string RealPath(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path real = weakly_canonical(absolute(path), error);
  // A pipe has none, and CheckReadable says best what is wrong with it.
  return error ? absolute(path) : real;
}

std::string ReadWholeFile(const std::filesystem::path& file, uintmax_t max_bytes) {
  CheckReadable(file);
  const uintmax_t size = std::filesystem::file_size(file);
  if (size > max_bytes) {
    throw Invalid("{} has {} bytes; the limit is {}", file.string(), size, max_bytes);
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw Invalid("cannot read {} to its end", file.string());
  }
  return bytes;
}

}  // namespace reprise
