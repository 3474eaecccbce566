#pragma once

#include <absl/functional/function_ref.h>

#include <string>

#include "client/api/client.h"
#include "client/gateway/mlflow/wire.h"

// JSON objects that are kept among a run's files. One that is not there is null.

namespace reprise::mlflow {

Json ReadDocument(Client& client, const std::string& run, const std::string& path);
// Returns it as it then is. Edits take turns, so that none is lost.
Json EditDocument(Client& client, const std::string& run, const std::string& path,
                  absl::FunctionRef<void(Json&)> edit);

// Sets a hidden tag, by which a search knows that the run has such a document.
void MarkRun(Client& client, const std::string& run, const std::string& mark);

}  // namespace reprise::mlflow
