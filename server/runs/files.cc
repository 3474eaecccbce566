#include "server/runs/files.h"

#include "common/os/clock.h"
#include "common/rpc/protocol.h"
#include "common/text/file_path.h"
#include "server/runs/labels.h"
#include "server/runs/page.h"
#include "server/store/file_table.h"
#include "server/store/run_table.h"

namespace reprise {
namespace {

// So that a run's files can always be written out as a tree.
void RequireRoomFor(Connection& db, int64_t run_id, const std::string& path) {
  if (FirstFileBelow(db, run_id, path))
    throw Invalid("{} is a folder in run {}, so it cannot be a file", Quoted(path), run_id);
  for (size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
    if (const auto file = FindFile(db, run_id, path.substr(0, end))) {
      throw Invalid("{} is a file in run {}, so it cannot be a folder", Quoted(file->path()),
                    run_id);
    }
  }
}

void StorePart(Connection& db, int64_t blob_id, const v1::WriteFileRequest& part) {
  const int64_t stored = BlobSize(db, blob_id);
  if (part.offset() == stored) {
    if (!part.data().empty()) AppendChunk(db, blob_id, part.data());
    return;
  }
  const bool repeated = part.offset() >= 0 && part.offset() <= stored - std::ssize(part.data());
  if (repeated) return;
  throw Error(Code::kFailedPrecondition,
              "the upload of {} has {} bytes, so no part can start at {}; send the file again",
              Quoted(part.path()), stored, part.offset());
}

// Returns the run's id.
int64_t TakePart(Store& store, const v1::WriteFileRequest& part) try {
  return store.Write(Commit::kBulk, [&](Connection& db) {
    const int64_t id = FindRun(db, part.run());
    RequireRoomFor(db, id, part.path());
    if (const auto blob_id = ContinueUpload(db, id, part)) StorePart(db, *blob_id, part);
    NoteReport(db, id, NowMs());
    return id;
  });
} catch (const Error& error) {
  // A file that does not fit must not keep the last of the disk from every run.
  const auto drop = [&](Connection& db) { return DropUpload(db, FindRun(db, part.run()), part); };
  if (error.code() == Code::kResourceExhausted && store.Write(Commit::kLazy, drop)) {
    store.blobs().Collect();
    store.Shrink();
  }
  throw;
}

}  // namespace

v1::WriteFileResponse WriteFile(Store& store, const v1::WriteFileRequest& request) {
  RequireFilePath(request.path());
  RequireLabel("an upload's id", request.upload_id());
  if (request.data().size() > kPayloadBytes)
    throw Invalid("a part of a file takes at most {} bytes", kPayloadBytes);
  const int64_t run_id = TakePart(store, request);
  if (!request.last()) return {};
  store.Write(Commit::kDurable, [&](Connection& db) {
    RequireRoomFor(db, run_id, request.path());
    PublishUpload(db, run_id, request);
    DropAbandonedUploads(db);
  });
  store.blobs().Collect();
  return {};
}

v1::ReadFileResponse ReadFile(Connection& db, const v1::ReadFileRequest& request) {
  const int64_t run_id = FindRun(db, request.run());
  const std::optional<v1::FileInfo> file = FindFile(db, run_id, request.path());
  if (!file) {
    throw Error(Code::kNotFound, "run {0} has no file {1}; `reprise files {0}` lists them", run_id,
                Quoted(request.path()));
  }
  const std::string name = "the file " + Quoted(file->path());
  if (request.has_version() && request.version() != file->version())
    throw Error(Code::kAborted, "{} was replaced while it was read; try again", name);
  if (request.offset() < 0 || request.offset() > file->size())
    throw Invalid("{} has {} bytes, and no offset {}", name, file->size(), request.offset());
  v1::ReadFileResponse response;
  *response.mutable_file() = *file;
  if (request.offset() < file->size())
    response.set_data(ReadChunk(db, file->version(), request.offset(), name));
  return response;
}

v1::ListFilesResponse ListFiles(Connection& db, const v1::ListFilesRequest& request) {
  const int64_t page_size = PageSize(request);
  const int64_t run_id = FindRun(db, request.run());
  const std::string& folder = request.path();
  if (!folder.empty()) RequireFilePath(folder);
  v1::ListFilesResponse response;
  if (const auto file = FindFile(db, run_id, folder)) *response.add_files() = *file;
  std::string from = request.page_token();
  while (std::optional<v1::FileInfo> file = FirstFileBelow(db, run_id, folder, from)) {
    if (response.files_size() == page_size) {
      response.set_next_page_token(from);
      break;
    }
    const size_t slash = file->path().find('/', folder.size() + 1);
    v1::FileInfo& entry = *response.add_files();
    if (request.recursive() || slash == std::string::npos) {
      entry = std::move(*file);
      from = entry.path() + '\x01';
    } else {
      entry.set_path(file->path().substr(0, slash));
      entry.set_folder(true);
      from = AfterFolder(entry.path());
    }
  }
  return response;
}

v1::DeleteFilesResponse DeleteFiles(Store& store, const v1::DeleteFilesRequest& request) {
  if (!request.path().empty()) RequireFilePath(request.path());
  store.Write(Commit::kDurable,
              [&](Connection& db) { RemoveFiles(db, FindRun(db, request.run()), request.path()); });
  store.blobs().Collect();
  return {};
}

}  // namespace reprise
