#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "server/db/database.h"

namespace reprise {

// The steps of which Blobs is made, for a caller whose own rows keep the blob from being collected.
int64_t BlobSize(Connection& db, int64_t blob_id);
void AppendChunk(Connection& db, int64_t blob_id, std::string_view chunk);
// From an offset to the end of its chunk. Throws kDataLoss, saying that `what` is damaged.
std::string ReadChunk(Connection& db, int64_t blob_id, int64_t offset, std::string_view what);

// Keeps a blob from being collected while it is written or read, though no row may refer to it.
using BlobHold = std::shared_ptr<const int64_t>;

// Files of any size, as checksummed chunks that equal files share. Each chunk is read or written in
// a transaction of its own, so a large file stalls nothing. Thread-safe.
class Blobs {
 public:
  explicit Blobs(Database& database) : database_(database) {}

  // Call it in the write transaction that found the id, so that no collection comes between.
  BlobHold Hold(int64_t id);

  // Adds a chunk to a blob, which is created where the hold is empty. A stored chunk with the same
  // hash is shared, and repaired if it is damaged.
  void Append(BlobHold& blob, std::string_view chunk);

  // Passes each chunk in order, with the size of the whole. Throws kDataLoss at a damaged one.
  void Read(const BlobHold& blob, absl::FunctionRef<void(std::string chunk, int64_t size)> take);
  bool IsWhole(const BlobHold& blob);

  // Deletes the blobs that are neither referred to nor held.
  void Collect();

 private:
  bool IsHeld(int64_t id);
  // Does a bounded part of the work, and returns whether there was any.
  bool CollectSome(Connection& db);

  Database& database_;
  std::mutex mutex_;
  std::multiset<int64_t> held_;
};

}  // namespace reprise
