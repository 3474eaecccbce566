#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/os/home.h"

// What a server shows and asks for on TCP. Each is made on first use, in the home's private folder.

namespace reprise {

std::string ClientSecret(const Home& home);

struct Certificate {
  std::string pem;
  std::string key_pem;
  std::string fingerprint;
};
Certificate ServerCertificate(const Home& home);

// Replaces a file in one step, for this user alone.
void WritePrivateFile(const std::filesystem::path& file, std::string_view text);

}  // namespace reprise
