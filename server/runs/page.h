#pragma once

#include <absl/strings/numbers.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise {

inline Error BadPageToken(const std::string& token) {
  return Invalid("{} is not a page token", Quoted(token));
}

template <class Request>
int64_t PageSize(const Request& request) {
  if (request.page_size() < 0) throw Invalid("page_size cannot be negative");
  return request.page_size() == 0 ? 100 : std::min(request.page_size(), 1000);
}

// A page token is the key of the last item sent, so pages stay right while items come and go.
struct Page {
  int64_t size = 0;
  int64_t key = 0;
};

template <class Request>
Page PageOf(const Request& request) {
  Page page{.size = PageSize(request)};
  if (!request.page_token().empty() && !absl::SimpleAtoi(request.page_token(), &page.key)) {
    throw BadPageToken(request.page_token());
  }
  return page;
}

}  // namespace reprise
