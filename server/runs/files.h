#pragma once

#include "reprise/v1/file.pb.h"
#include "server/store/store.h"

// The files that are kept with runs: the answers to the calls of the same names.

namespace reprise {

v1::WriteFileResponse WriteFile(Store& store, const v1::WriteFileRequest& request);
v1::ReadFileResponse ReadFile(Connection& db, const v1::ReadFileRequest& request);
v1::ListFilesResponse ListFiles(Connection& db, const v1::ListFilesRequest& request);
v1::DeleteFilesResponse DeleteFiles(Store& store, const v1::DeleteFilesRequest& request);

}  // namespace reprise
