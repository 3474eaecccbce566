#pragma once

#include <httplib.h>

#include <string>

#include "client/gateway/access.h"

namespace reprise {

// Keeps out the machine's other users, who can reach any loopback port, and other web pages in the
// user's own browser. Thread-safe.
class Guard {
 public:
  explicit Guard(const Access& access) : token_(access.token), page_pass_(access.page_pass) {}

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

  std::string token_;
  std::string page_pass_;
};

}  // namespace reprise
