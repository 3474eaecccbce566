#pragma once

#include <httplib.h>

#include <string_view>

#include "client/api/client.h"

// A location is what follows `mlflow-artifacts:/` in an artifact's URI.

namespace reprise::mlflow {

void UploadArtifact(Client& client, std::string_view location, const httplib::ContentReader& read);
// The client must outlive the response.
void DownloadArtifact(Client& client, std::string_view location, httplib::Response& response);
void DeleteArtifacts(Client& client, std::string_view location);

}  // namespace reprise::mlflow
