#pragma once

#include <httplib.h>

#include <string>

#include "common/os/token.h"

namespace reprise {

// Keeps out the machine's other users, who can reach any loopback port, and other web pages in the
// user's own browser. Its secrets end with the process. Thread-safe.
class Guard {
 public:
  const std::string& token() const { return token_; }

  // For every reply: the page loads nothing from elsewhere, and nothing else can frame or read it.
  static httplib::Headers ProtectiveHeaders();

  // Throws kPermissionDenied for a foreign `Host`, and for a request that another page made.
  static void CheckSource(const httplib::Request& request);

  // Throws kUnauthenticated without `Authorization: Bearer TOKEN`.
  void CheckToken(const httplib::Request& request) const;

  // Whether a request may have the page's files, which hold no data. The link's `?token=` earns a
  // cookie that does so from then on.
  bool AdmitToPage(const httplib::Request& request, httplib::Response& response) const;

 private:
  bool BearsToken(const httplib::Request& request) const;

  std::string token_ = NewToken();
  // The cookie is never the token: browsers send it to every port of the host, whoever listens.
  std::string page_pass_ = NewToken();
};

}  // namespace reprise
