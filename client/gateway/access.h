#pragma once

#include <string>

#include "common/os/descriptor.h"
#include "common/os/home.h"
#include "common/os/token.h"

namespace reprise {

// How the gateway is reached.
struct Access {
  int port = 0;
  std::string token = NewToken();
  // The cookie is never the token: browsers send it to every port of the host, whoever listens.
  std::string page_pass = NewToken();
};

// Keeps a home's Access from one start to the next, for its user alone, so that open pages and
// running scripts carry on. One gateway at a time holds it.
class AccessFile {
 public:
  explicit AccessFile(const Home& home);

  // Takes the file until Release or the end of the process. False where another gateway has it.
  bool Claim() const;
  // Safe in a signal handler.
  void Release() const;

  // New secrets and no port, where none are kept.
  Access Load() const;
  void Save(const Access& access) const;

 private:
  std::filesystem::path path_;
  Descriptor file_;
};

}  // namespace reprise
