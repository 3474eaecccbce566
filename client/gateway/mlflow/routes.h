#pragma once

#include <httplib.h>

#include "client/api/client.h"
#include "core/base/error.h"

namespace reprise::mlflow {

// Serves MLflow's tracking API, as docs/mlflow.md describes it.
void AddRoutes(httplib::Server& server, const ClientOptions& options);

bool IsMlflowRequest(const httplib::Request& request);
// Whether the body is a file, which is passed on as it comes and so may have any size.
bool IsUpload(const httplib::Request& request);

// Replies in the form on which MLflow's client branches. It retries any status from 500 up.
void ReplyWithError(Code code, const std::string& message, httplib::Response& response);

}  // namespace reprise::mlflow
