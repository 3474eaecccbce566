#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace reprise {

// XXH3-128, in hexadecimal, as in a FileFingerprint.
std::string HashBytes(std::string_view bytes);
std::string HashFile(const std::filesystem::path& file);

}  // namespace reprise
