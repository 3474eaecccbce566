#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "reprise/v1/file.pb.h"
#include "server/db/connection.h"

// A file's version is the id of its blob. A folder is a path, or nothing for the top.

namespace reprise {

std::optional<v1::FileInfo> FindFile(Connection& db, int64_t run_id, const std::string& path);
// The first file below a folder, at any depth, whose path is not before `from`.
std::optional<v1::FileInfo> FirstFileBelow(Connection& db, int64_t run_id,
                                           const std::string& folder, const std::string& from = "");
// The least text that comes after every path below a folder.
std::string AfterFolder(const std::string& folder);
// Removes a file, or all that is below a folder.
void RemoveFiles(Connection& db, int64_t run_id, const std::string& path);

// The blob of the upload that this part belongs to, which is begun where there is none. Nothing
// where the upload has become a file already.
std::optional<int64_t> ContinueUpload(Connection& db, int64_t run_id,
                                      const v1::WriteFileRequest& part);
// Returns the blob of the upload, if there was one.
std::optional<int64_t> DropUpload(Connection& db, int64_t run_id, const v1::WriteFileRequest& part);
// Turns an upload into a file.
void PublishUpload(Connection& db, int64_t run_id, const v1::WriteFileRequest& part);
// Drops those that have had no part for an hour.
void DropAbandonedUploads(Connection& db);

}  // namespace reprise
