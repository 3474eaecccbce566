#pragma once

#include <cstdint>
#include <filesystem>

#include "common/os/descriptor.h"

namespace reprise {

// The kResourceExhausted error of a store that has no room.
Error DiskFull();

// Throws for a network file system, by its statfs type: SQLite's WAL needs shared memory.
void RefuseNetworkFileSystem(int64_t type, const std::filesystem::path& folder);

// The disk under the store. It keeps room for the small writes that record a stop or free space:
// bulk data never takes the last of it, and a nameless file holds some against other programs.
// Only IsFull is thread-safe.
class Disk {
 public:
  explicit Disk(std::filesystem::path folder);

  // Call before each write. Throws DiskFull for a bulk one that should not be made.
  void MakeRoom(bool bulk);
  // Whether a bulk write would be refused.
  bool IsFull() const;

 private:
  std::filesystem::path folder_;
  Descriptor reserve_;
};

}  // namespace reprise
