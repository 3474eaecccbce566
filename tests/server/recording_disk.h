#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "core/base/random.h"

namespace reprise {

// While this lives it is SQLite's default file system. It passes every change on to the real one
// and notes it, so that it can tell what a power cut at any earlier moment might have left.
class RecordingDisk {
 public:
  RecordingDisk();
  RecordingDisk(const RecordingDisk&) = delete;
  RecordingDisk& operator=(const RecordingDisk&) = delete;
  ~RecordingDisk();

  // The number of changes so far.
  size_t Now() const { return changes_.size(); }

  // Writes the files as of that moment into a folder. All that was synced is there. Of the rest,
  // each sector has reached the disk with the given chance, whatever became of those before it.
  void WriteRemains(size_t moment, double chance, Random& random,
                    const std::filesystem::path& folder) const;

 private:
  struct Hooks;
  struct Change {
    enum Kind : uint8_t { kWrite, kTruncate, kSync, kDelete };
    Kind kind;
    std::string file;
    int64_t offset = 0;
    std::string bytes;
  };

  std::vector<Change> changes_;
};

}  // namespace reprise
