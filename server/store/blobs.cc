#include "server/store/blobs.h"

#include "core/base/hash.h"

namespace reprise {
namespace {

int64_t SaveChunk(Connection& db, const std::string& hash, std::string_view bytes) {
  std::optional<int64_t> id;
  if (Rows row = db.Query("SELECT id, bytes FROM chunks WHERE hash = ?", hash); row.Next()) {
    id = row.Integer(0);
    if (row.View(1) == bytes) return *id;
  }
  if (!id) return db.Insert("INSERT INTO chunks (hash, bytes) VALUES (?, ?)", hash, Bytes{bytes});
  db.Execute("UPDATE chunks SET bytes = ? WHERE id = ?", Bytes{bytes}, id);
  return *id;
}

}  // namespace

int64_t BlobSize(Connection& db, int64_t blob_id) {
  return db.Integer("SELECT size FROM blobs WHERE id = ?", blob_id).value_or(0);
}

void AppendChunk(Connection& db, int64_t blob_id, std::string_view chunk) {
  const int64_t start = BlobSize(db, blob_id);
  db.Execute("INSERT INTO blob_chunks VALUES (?, ?, ?)", blob_id, start,
             SaveChunk(db, HashBytes(chunk), chunk));
  db.Execute("UPDATE blobs SET size = ? WHERE id = ?", start + std::ssize(chunk), blob_id);
}

std::string ReadChunk(Connection& db, int64_t blob_id, int64_t offset, std::string_view what) {
  Rows row = db.Query(
      "SELECT hash, bytes, ?2 - start FROM blob_chunks JOIN chunks ON id = chunk_id"
      " WHERE blob_id = ?1 AND start <= ?2 ORDER BY start DESC LIMIT 1",
      blob_id, offset);
  if (!row.Next() || row.Integer(2) >= std::ssize(row.View(1)) ||
      HashBytes(row.View(1)) != row.View(0)) {
    throw Error(Code::kDataLoss, "{} is damaged: it fails its checksum after byte {}", what,
                offset);
  }
  return std::string(row.View(1).substr(row.Integer(2)));
}

BlobHold Blobs::Hold(int64_t id) {
  const std::scoped_lock lock(mutex_);
  const auto entry = held_.insert(id);
  return {&*entry, [this, entry](const int64_t*) {
            const std::scoped_lock lock(mutex_);
            held_.erase(entry);
          }};
}

bool Blobs::IsHeld(int64_t id) {
  const std::scoped_lock lock(mutex_);
  return held_.contains(id);
}

void Blobs::Append(BlobHold& blob, std::string_view chunk) {
  if (chunk.empty()) throw Invalid("a chunk cannot be empty");
  blob = database_.Write(Commit::kBulk, [&](Connection& db) {
    BlobHold held = blob ? blob : Hold(db.Insert("INSERT INTO blobs DEFAULT VALUES"));
    AppendChunk(db, *held, chunk);
    return held;
  });
}

void Blobs::Read(const BlobHold& blob, absl::FunctionRef<void(std::string, int64_t)> take) {
  const int64_t size = database_.Read([&](Connection& db) { return BlobSize(db, *blob); });
  for (int64_t start = 0; start < size;) {
    std::string bytes =
        database_.Read([&](Connection& db) { return ReadChunk(db, *blob, start, "the snapshot"); });
    start += std::ssize(bytes);
    take(std::move(bytes), size);
  }
}

bool Blobs::IsWhole(const BlobHold& blob) {
  try {
    Read(blob, [](const std::string&, int64_t) {});
    return true;
  } catch (const Error& error) {
    if (error.code() != Code::kDataLoss) throw;
    return false;
  }
}

bool Blobs::CollectSome(Connection& db) {
  std::optional<int64_t> id;
  for (Rows rows = db.Query("SELECT blob_id FROM doubtful_blobs"); !id && rows.Next();) {
    if (!IsHeld(rows.Integer(0))) id = rows.Integer(0);
  }
  if (!id) return false;
  if (!db.Integer("SELECT 1 FROM snapshots WHERE blob_id = ?1"
                  " UNION ALL SELECT 1 FROM run_inputs WHERE blob_id = ?1"
                  " UNION ALL SELECT 1 FROM files WHERE blob_id = ?1"
                  " UNION ALL SELECT 1 FROM uploads WHERE blob_id = ?1",
                  id)) {
    constexpr int64_t kChunksAtOnce = 8;
    const std::vector<int64_t> chunks = db.Integers(
        "DELETE FROM blob_chunks WHERE blob_id = ?1 AND start IN"
        " (SELECT start FROM blob_chunks WHERE blob_id = ?1 LIMIT ?2) RETURNING chunk_id",
        id, kChunksAtOnce);
    for (const int64_t chunk : chunks) {
      db.Execute(
          "DELETE FROM chunks WHERE id = ?1"
          " AND NOT EXISTS (SELECT 1 FROM blob_chunks WHERE chunk_id = ?1)",
          chunk);
    }
    if (std::ssize(chunks) == kChunksAtOnce) return true;
    db.Execute("DELETE FROM blobs WHERE id = ?", id);
  }
  db.Execute("DELETE FROM doubtful_blobs WHERE blob_id = ?", id);
  return true;
}

void Blobs::Collect() {
  while (database_.Write(Commit::kLazy, [&](Connection& db) { return CollectSome(db); })) {
  }
}

}  // namespace reprise
