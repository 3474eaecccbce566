#pragma once

#include "client/api/client.h"
#include "client/gateway/mlflow/source.h"

namespace reprise::mlflow {

// Copies the source's experiments and runs, with progress on standard error. Each step may be
// repeated, so the next import completes one that was interrupted. Returns whether all was copied.
bool Import(Source& source, Client& client);

}  // namespace reprise::mlflow
