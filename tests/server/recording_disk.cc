#include "tests/server/recording_disk.h"

#include <sqlite3.h>

#include <fstream>
#include <map>

namespace reprise {

struct RecordingDisk::Hooks {
  static inline RecordingDisk* disk;
  static inline sqlite3_vfs* real;
  static inline sqlite3_vfs vfs;

  // A file's own copy of its methods, in room that SQLite allocates behind it.
  struct Tap {
    sqlite3_io_methods methods;
    const sqlite3_io_methods* real;
    const char* path;
  };
  static Tap& TapOf(sqlite3_file* file) {
    return *reinterpret_cast<Tap*>(reinterpret_cast<char*>(file) + real->szOsFile);
  }

  static void Note(Change::Kind kind, const char* path, int64_t offset = 0,
                   std::string bytes = "") {
    disk->changes_.push_back(
        {kind, std::filesystem::path(path).filename(), offset, std::move(bytes)});
  }

  static int Open(sqlite3_vfs* /*vfs*/, const char* path, sqlite3_file* file, int flags, int* out) {
    const int status = real->xOpen(real, path, file, flags, out);
    if (status != SQLITE_OK || path == nullptr) return status;
    Tap& tap = TapOf(file) = {*file->pMethods, file->pMethods, path};
    tap.methods.xWrite = [](sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
      Note(Change::kWrite, TapOf(file).path, offset, {static_cast<const char*>(data), size + 0UL});
      return TapOf(file).real->xWrite(file, data, size, offset);
    };
    tap.methods.xTruncate = [](sqlite3_file* file, sqlite3_int64 size) {
      Note(Change::kTruncate, TapOf(file).path, size);
      return TapOf(file).real->xTruncate(file, size);
    };
    tap.methods.xSync = [](sqlite3_file* file, int /*flags*/) {
      Note(Change::kSync, TapOf(file).path);
      return SQLITE_OK;
    };
    file->pMethods = &tap.methods;
    return status;
  }

  static int Delete(sqlite3_vfs* /*vfs*/, const char* path, int sync_folder) {
    Note(Change::kDelete, path);
    return real->xDelete(real, path, sync_folder);
  }
};

RecordingDisk::RecordingDisk() {
  Hooks::disk = this;
  Hooks::real = sqlite3_vfs_find(nullptr);
  Hooks::vfs = *Hooks::real;
  Hooks::vfs.zName = "recording";
  Hooks::vfs.szOsFile += sizeof(Hooks::Tap);
  Hooks::vfs.xOpen = Hooks::Open;
  Hooks::vfs.xDelete = Hooks::Delete;
  sqlite3_vfs_register(&Hooks::vfs, /*makeDflt=*/1);
}

RecordingDisk::~RecordingDisk() {
  sqlite3_vfs_unregister(&Hooks::vfs);
  sqlite3_vfs_register(Hooks::real, /*makeDflt=*/1);
}

void RecordingDisk::WriteRemains(size_t moment, double chance, Random& random,
                                 const std::filesystem::path& folder) const {
  constexpr size_t kSector = 4096;
  std::map<std::string, size_t> synced_until;
  for (size_t i = 0; i < moment; ++i) {
    if (changes_[i].kind == Change::kSync) synced_until[changes_[i].file] = i;
  }
  std::map<std::string, std::string> files;
  for (size_t i = 0; i < moment; ++i) {
    const Change& change = changes_[i];
    const auto lands = [&] { return i < synced_until[change.file] || random.Uniform() < chance; };
    std::string& contents = files[change.file];
    if (change.kind == Change::kTruncate && lands()) contents.resize(change.offset);
    if (change.kind == Change::kDelete) files.erase(change.file);
    for (size_t done = 0, size = 0; done < change.bytes.size(); done += size) {
      const size_t at = change.offset + done;
      size = std::min(change.bytes.size() - done, kSector - at % kSector);
      if (!lands()) continue;
      if (contents.size() < at + size) contents.resize(at + size);
      contents.replace(at, size, change.bytes, done, size);
    }
  }
  for (const auto& [name, contents] : files) {
    std::ofstream(folder / name, std::ios::binary) << contents;
  }
}

}  // namespace reprise
