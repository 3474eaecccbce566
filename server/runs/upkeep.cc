#include "server/runs/upkeep.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "common/os/descriptor.h"
#include "common/os/token.h"
#include "core/base/data_roots.h"
#include "server/store/experiment_table.h"
#include "server/store/file_table.h"
#include "server/store/run_table.h"
#include "server/store/snapshot_table.h"
#include "server/store/verify.h"

namespace reprise {

v1::PinSnapshotResponse PinSnapshot(Store& store, const v1::PinSnapshotRequest& request) {
  v1::PinSnapshotResponse response;
  store.Write(Commit::kDurable, [&](Connection& db) {
    const int64_t run_id = FindRun(db, request.run());
    RunSnapshots snapshots(db, run_id);
    v1::SnapshotInfo& info = *response.mutable_snapshot() =
        snapshots.Find(request.checkpoint()).info;
    request.pinned() ? snapshots.Pin(info.id()) : snapshots.UnpinAllAt(info.summary().step());
    info.set_pinned(request.pinned());
    db.Touch(run_id);
  });
  return response;
}

v1::CollectGarbageResponse CollectGarbage(Store& store) {
  const int64_t before = store.BytesOnDisk();
  int64_t removed = 0;
  store.WriteInTurns(Commit::kLazy, store.Read(DeletedRuns), [&](Connection& db, int64_t id) {
    if (PurgeRun(db, id)) ++removed;
  });
  store.Write(Commit::kLazy, PurgeExperiments);
  store.Write(Commit::kLazy, DropAbandonedUploads);
  store.blobs().Collect();
  store.Shrink();
  v1::CollectGarbageResponse response;
  response.set_removed_runs(removed);
  response.set_freed_bytes(std::max<int64_t>(0, before - store.BytesOnDisk()));
  return response;
}

v1::BackUpStoreResponse BackUpStore(Store& store, const v1::BackUpStoreRequest& request) {
  namespace fs = std::filesystem;
  if (CurrentRoots() != nullptr) {
    throw Error(Code::kPermissionDenied,
                "a remote client cannot write files on the server's machine; run `reprise backup` "
                "there, without REPRISE_SERVER");
  }
  const fs::path file = request.path();
  if (!file.is_absolute()) throw Invalid("the backup's path must be absolute");
  if (fs::exists(fs::symlink_status(file))) {
    throw Error(Code::kAlreadyExists, "{} exists already; a backup never overwrites a file",
                file.string());
  }
  // The file gets its name only once it is whole and on disk.
  const std::string draft = fmt::format("{}.{:.8}.part", file.string(), NewToken());
  const Descriptor copy(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!copy) throw SystemError("write " + file.string());
  const absl::Cleanup remove_draft = [&] { unlink(draft.c_str()); };
  store.CopyTo(draft);
  if (fsync(copy.get()) != 0) throw SystemError("write " + file.string());
  fs::rename(draft, file);
  fsync(Descriptor(open(file.parent_path().c_str(), O_RDONLY | O_CLOEXEC)).get());
  v1::BackUpStoreResponse response;
  response.set_size(static_cast<int64_t>(fs::file_size(file)));
  return response;
}

v1::CheckStoreResponse CheckStore(Store& store, const v1::CheckStoreRequest& /*request*/) {
  return Verify(store);
}

}  // namespace reprise
