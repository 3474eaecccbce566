#include "client/gateway/mlflow/paging.h"

#include <absl/strings/numbers.h>

#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise::mlflow {

int64_t MaxResults(const Json& request, int64_t usual, int64_t most) {
  const int64_t count = Integer(request, "max_results").value_or(usual);
  if (count < 1 || count > most) throw Invalid("`max_results` must be from 1 to {}", most);
  return count;
}

int64_t NumericPageToken(const Json& request) {
  const std::string token = Text(request, "page_token");
  int64_t number = 0;
  if (token.empty() || (absl::SimpleAtoi(token, &number) && number >= 0)) return number;
  throw Invalid("{} is not a page token", Quoted(token));
}

std::string EndPage(std::string reply, const std::string& next_page_token) {
  reply += ']';
  if (!next_page_token.empty()) reply += R"(,"next_page_token":)" + Dump(next_page_token);
  reply += '}';
  return reply;
}

std::optional<bool> WantsDeleted(const Json& request, const char* name) {
  const std::string view = Text(request, name);
  if (view.empty() || view == "ACTIVE_ONLY" || view == "1") return false;
  if (view == "DELETED_ONLY" || view == "2") return true;
  if (view == "ALL" || view == "3") return std::nullopt;
  throw Invalid("`{}` is ACTIVE_ONLY, DELETED_ONLY or ALL, not {}", name, Quoted(view));
}

}  // namespace reprise::mlflow
