#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace reprise {

// A whole file. Throws kInvalidArgument where it cannot be read or is over the limit.
std::string ReadWholeFile(const std::filesystem::path& file, uintmax_t max_bytes);

// Throws kInvalidArgument, with the cause, unless this is a regular file that can be read.
void CheckReadable(const std::filesystem::path& file);

// Absolute and with its links followed, so that it means the same to every process.
std::string RealPath(const std::filesystem::path& path);

}  // namespace reprise
