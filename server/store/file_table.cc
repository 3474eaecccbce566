#include "server/store/file_table.h"

#include <algorithm>

#include "common/os/clock.h"

namespace reprise {
namespace {

std::optional<v1::FileInfo> FirstFileIn(Connection& db, int64_t run_id, const std::string& first,
                                        const std::string& end) {
  Rows row = db.Query(
      "SELECT path, size, create_time, blob_id FROM files JOIN blobs ON id = blob_id"
      " WHERE run_id = ? AND path >= ? AND path < ? ORDER BY path LIMIT 1",
      run_id, first, end);
  if (!row.Next()) return std::nullopt;
  v1::FileInfo file;
  file.set_path(row.Text(0));
  file.set_size(row.Integer(1));
  file.set_create_time_ms(row.Integer(2));
  file.set_version(row.Integer(3));
  return file;
}

std::string StartOfFolder(const std::string& folder) { return folder.empty() ? "" : folder + "/"; }

}  // namespace

std::optional<v1::FileInfo> FindFile(Connection& db, int64_t run_id, const std::string& path) {
  return FirstFileIn(db, run_id, path, path + '\x01');
}

std::optional<v1::FileInfo> FirstFileBelow(Connection& db, int64_t run_id,
                                           const std::string& folder, const std::string& from) {
  return FirstFileIn(db, run_id, std::max(StartOfFolder(folder), from), AfterFolder(folder));
}

// `0` follows `/`, and no byte of UTF-8 reaches 0xff.
std::string AfterFolder(const std::string& folder) {
  return folder.empty() ? "\xff" : folder + "0";
}

void RemoveFiles(Connection& db, int64_t run_id, const std::string& path) {
  db.Execute("DELETE FROM files WHERE run_id = ? AND path = ?", run_id, path);
  db.Execute("DELETE FROM files WHERE run_id = ? AND path >= ? AND path < ?", run_id,
             StartOfFolder(path), AfterFolder(path));
}

std::optional<int64_t> ContinueUpload(Connection& db, int64_t run_id,
                                      const v1::WriteFileRequest& part) {
  if (db.Integer("SELECT 1 FROM files WHERE run_id = ? AND path = ? AND upload_id = ?", run_id,
                 part.path(), part.upload_id())) {
    return std::nullopt;
  }
  if (const auto blob_id = db.Integer(
          "UPDATE uploads SET update_time = ? WHERE run_id = ? AND upload_id = ? RETURNING blob_id",
          NowMs(), run_id, part.upload_id())) {
    return blob_id;
  }
  const int64_t blob_id = db.Insert("INSERT INTO blobs DEFAULT VALUES");
  db.Execute("INSERT INTO uploads VALUES (?, ?, ?, ?)", run_id, part.upload_id(), blob_id, NowMs());
  return blob_id;
}

std::optional<int64_t> DropUpload(Connection& db, int64_t run_id,
                                  const v1::WriteFileRequest& part) {
  return db.Integer("DELETE FROM uploads WHERE run_id = ? AND upload_id = ? RETURNING blob_id",
                    run_id, part.upload_id());
}

void PublishUpload(Connection& db, int64_t run_id, const v1::WriteFileRequest& part) {
  const std::optional<int64_t> blob_id = DropUpload(db, run_id, part);
  if (!blob_id) return;
  RemoveFiles(db, run_id, part.path());
  db.Execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", run_id, part.path(), part.upload_id(),
             blob_id, NowMs());
}

void DropAbandonedUploads(Connection& db) {
  constexpr int64_t kHourMs = 3'600'000;
  db.Execute("DELETE FROM uploads WHERE update_time < ?", NowMs() - kHourMs);
}

}  // namespace reprise
