#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "client/gateway/mlflow/wire.h"

// What the requests and replies of MLflow's searches and histories have in common.

namespace reprise::mlflow {

// The request's `max_results`, or `usual`.
int64_t MaxResults(const Json& request, int64_t usual, int64_t most);
// A `page_token` that is a number, or 0.
int64_t NumericPageToken(const Json& request);
// Closes a reply that is written up to the last item of its list. An empty token is left out.
std::string EndPage(std::string reply, const std::string& next_page_token);
// Whether a view type asks for the deleted or for the others. Nothing for both.
std::optional<bool> WantsDeleted(const Json& request, const char* name);

}  // namespace reprise::mlflow
