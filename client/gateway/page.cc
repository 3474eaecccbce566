#include "client/gateway/page.h"

#include "client/web/files.h"

namespace reprise {
namespace {

constexpr const char* kHtml = "text/html; charset=utf-8";

}  // namespace

void ServePage(const httplib::Request& request, httplib::Response& response) {
  if (request.method != "GET" && request.method != "HEAD") {
    response.status = httplib::MethodNotAllowed_405;
  } else if (request.path == "/page.js") {
    response.set_content(page::kScript, "text/javascript; charset=utf-8");
  } else if (request.path == "/page.css") {
    response.set_content(page::kStyle, "text/css; charset=utf-8");
  } else if (request.path == "/icon.svg") {
    response.set_content(page::kIcon, "image/svg+xml");
  } else {
    response.set_content(page::kIndex, kHtml);
  }
}

void ServeLockedPage(httplib::Response& response) {
  response.status = httplib::Unauthorized_401;
  // It can fetch no file, so its style is inline. Of two policies, a browser obeys both.
  response.headers.erase("Content-Security-Policy");
  response.set_header("Content-Security-Policy",
                      "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'");
  response.set_content(page::kLocked, kHtml);
}

}  // namespace reprise
