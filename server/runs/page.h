#pragma once

#include <absl/strings/numbers.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/rpc/protocol.h"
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

// Passes items to `add`, which returns the bytes that it added, until the page or its message is
// full. Returns how many it passed, so another page follows if that is not all of them.
template <class Items, class Add>
size_t FillPage(const Items& items, int64_t page_size, const Add& add) {
  const size_t most = std::min<size_t>(items.size(), page_size);
  size_t count = 0;
  for (size_t bytes = 0; count < most && bytes <= kPayloadBytes; ++count)
    bytes += add(items[count]);
  return count;
}

// For a list that has no key, whose page token is therefore the number of items sent. Returns the
// next token, or nothing after the last page.
template <class Item, class Request, class Add>
std::string FillPageByPosition(const std::vector<Item>& items, const Request& request,
                               const Add& add) {
  const Page page = PageOf(request);
  if (page.key < 0) throw BadPageToken(request.page_token());
  const size_t first = std::min<size_t>(page.key, items.size());
  const size_t next = first + FillPage(std::span(items).subspan(first), page.size, add);
  return next < items.size() ? std::to_string(next) : "";
}

}  // namespace reprise
