#pragma once

#include <absl/functional/function_ref.h>
#include <httplib.h>

#include <memory>
#include <string>

#include "client/gateway/mlflow/wire.h"

namespace reprise::mlflow {

// A running MLflow server, reached with the credentials that its own client would take from the
// environment.
class Source {
 public:
  // `own_token` is the gateway's, which a shell may well hold in MLFLOW_TRACKING_TOKEN. It is never
  // sent.
  Source(const std::string& url, const std::string& own_token);

  // Passes each page of a reply. `search` calls are POSTs, and the others GETs. Throws kUnavailable
  // where the server cannot be read, and kInvalidArgument where it refuses this one request.
  void ReadPages(const std::string& call, Json request, absl::FunctionRef<void(const Json&)> take);

 private:
  Json Read(const std::string& call, const Json& request);

  std::string origin_;
  std::string prefix_;
  std::unique_ptr<httplib::Client> http_;
};

}  // namespace reprise::mlflow
