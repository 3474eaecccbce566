#include "client/gateway/guard.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "common/rpc/protocol.h"
#include "common/rpc/security.h"

namespace reprise {
namespace {

struct Host {
  std::string name;
  // Digits alone, or nothing.
  std::string port;
};

Host HostOf(const httplib::Request& request) {
  const std::string host = absl::AsciiStrToLower(request.get_header_value("Host"));
  const size_t colon = host.find_last_not_of("0123456789");
  if (colon == std::string::npos || host[colon] != ':') return {.name = host};
  return {.name = host.substr(0, colon), .port = host.substr(colon + 1)};
}

}  // namespace

httplib::Headers Guard::ProtectiveHeaders() {
  return {{"Content-Security-Policy",
           "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
           "require-trusted-types-for 'script'"},
          {"Cross-Origin-Opener-Policy", "same-origin"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"Referrer-Policy", "same-origin"},
          {"X-Content-Type-Options", "nosniff"},
          {"Cache-Control", "no-store"}};
}

void Guard::CheckSource(const httplib::Request& request) {
  // Any port, for the near end of a tunnel. Any other name may be one that DNS has rebound.
  const std::string name = HostOf(request).name;
  if (name != "127.0.0.1" && name != "localhost" && name != "[::1]") {
    throw Error(Code::kPermissionDenied,
                "the dashboard answers only to localhost; from elsewhere, use an SSH tunnel");
  }
  const bool foreign_origin =
      request.has_header("Origin") &&
      request.get_header_value("Origin") != "http://" + request.get_header_value("Host");
  // Scripts and images come without an origin. A link that the user follows is let through.
  const bool foreign_load = request.get_header_value("Sec-Fetch-Site").ends_with("-site") &&
                            request.get_header_value("Sec-Fetch-Dest") != "document";
  if (foreign_origin || foreign_load) {
    throw Error(Code::kPermissionDenied, "the dashboard does not answer other web pages");
  }
}

bool Guard::BearsToken(const httplib::Request& request) const {
  return IsSameSecret(request.get_header_value(kAuthorizationKey), kBearer + token_);
}

void Guard::CheckToken(const httplib::Request& request) const {
  if (!BearsToken(request)) {
    throw Error(Code::kUnauthenticated,
                "the token is missing or out of date; use the link, or the "
                "MLFLOW_TRACKING_TOKEN, that `reprise ui` printed");
  }
}

bool Guard::AdmitToPage(const httplib::Request& request, httplib::Response& response) const {
  // Named by port, so that two dashboards do not replace each other's.
  const std::string cookie = fmt::format("reprise{}={}", HostOf(request).port, page_pass_);
  if (IsSameSecret(request.get_param_value("token"), token_)) {
    response.set_header("Set-Cookie", cookie + "; Path=/; Max-Age=2592000; HttpOnly; SameSite=Lax");
    return true;
  }
  const std::vector<std::string> cookies = absl::StrSplit(request.get_header_value("Cookie"), "; ");
  return BearsToken(request) || std::ranges::any_of(cookies, [&](const auto& given) {
           return IsSameSecret(given, cookie);
         });
}

}  // namespace reprise
