#include "server/db/disk.h"

#include <fcntl.h>
#include <sys/vfs.h>

#include <map>

namespace reprise {
namespace {

// Enough to checkpoint a full WAL, twice over.
constexpr int64_t kReserveBytes = int64_t{16} << 20;

struct statfs FileSystemOf(const std::filesystem::path& folder) {
  struct statfs info{};
  if (statfs(folder.c_str(), &info) != 0) throw SystemError("examine " + folder.string());
  return info;
}

int64_t FreeBytes(const std::filesystem::path& folder) {
  const struct statfs info = FileSystemOf(folder);
  return static_cast<int64_t>(info.f_bavail) * info.f_bsize;
}

}  // namespace

Error DiskFull() {
  return {
      Code::kResourceExhausted,
      "the store's disk is full; make room, for example with `reprise delete` and `reprise gc`"};
}

void RefuseNetworkFileSystem(int64_t type, const std::filesystem::path& folder) {
  const std::map<int64_t, const char*> names = {
      {0x6969, "NFS"},      {0x517b, "SMB"},        {0xfe534d42, "SMB"},  {0xff534d42, "SMB"},
      {0x5346414f, "AFS"},  {0x6b414653, "AFS"},    {0x00c36400, "Ceph"}, {0x0bd00bd0, "Lustre"},
      {0x47504653, "GPFS"}, {0x19830326, "BeeGFS"},
  };
  if (const auto found = names.find(type); found != names.end()) {
    throw Error(Code::kFailedPrecondition,
                "{} is on a network file system ({}), where SQLite's write-ahead log is not safe; "
                "set REPRISE_HOME to a folder on a local disk",
                folder.string(), found->second);
  }
}

Disk::Disk(std::filesystem::path folder) : folder_(std::move(folder)) {
  RefuseNetworkFileSystem(FileSystemOf(folder_).f_type, folder_);
  MakeRoom(false);
}

bool Disk::IsFull() const { return FreeBytes(folder_) < kReserveBytes; }

void Disk::MakeRoom(bool bulk) {
  const int64_t free = FreeBytes(folder_);
  if (bulk && free < kReserveBytes) throw DiskFull();
  if (free < kReserveBytes / 2) {
    reserve_ = Descriptor();
  } else if (!reserve_ && free > 3 * kReserveBytes) {
    // A file system that cannot do this still has the margin that bulk writes leave.
    reserve_ = Descriptor(open(folder_.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
    fallocate(reserve_.get(), 0, 0, kReserveBytes);
  }
}

}  // namespace reprise
