#include "server/db/database.h"

#include <absl/cleanup/cleanup.h>
#include <sqlite3.h>

#include "server/db/migrate.h"

namespace reprise {
namespace {

constexpr size_t kIdleReaders = 4;
constexpr int kCheckpointPages = 1024;  // 8 MiB.

// Readers that always overlap would keep SQLite's own checkpoints from ever rewinding the WAL.
int BoundWal(void* long_reads, sqlite3* db, const char* name, int pages) {
  if (pages < kCheckpointPages) return SQLITE_OK;
  const bool waits =
      pages >= 4 * kCheckpointPages && *static_cast<std::atomic<int>*>(long_reads) == 0;
  const int mode = waits ? SQLITE_CHECKPOINT_RESTART : SQLITE_CHECKPOINT_PASSIVE;
  // The commit stands even where this fails, and the next one tries again.
  sqlite3_wal_checkpoint_v2(db, name, mode, nullptr, nullptr);
  return SQLITE_OK;
}

void Transact(Connection& db, const char* begin, absl::FunctionRef<void(Connection&)> body) {
  db.Execute(begin);
  try {
    body(db);
    db.Execute("COMMIT");
  } catch (...) {
    db.TakeTouched();
    db.TakeRested();
    // Some errors have rolled back already.
    if (sqlite3_get_autocommit(db.handle()) == 0) db.Execute("ROLLBACK");
    throw;
  }
}

}  // namespace

void Database::Turns::lock() {
  std::unique_lock lock(mutex_);
  const uint64_t ticket = issued_++;
  wake_.wait(lock, [&] { return served_ == ticket; });
}

void Database::Turns::unlock() {
  const std::scoped_lock lock(mutex_);
  ++served_;
  wake_.notify_all();
}

Database::Database(const std::filesystem::path& file)
    : file_(file), disk_(file.parent_path()), writer_(file) {
  Migrate(writer_);
  writer_.Script(
      "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
      "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -6000;"
      "PRAGMA journal_size_limit = 16777216");
  sqlite3_wal_hook(writer_.handle(), BoundWal, &long_reads_);
}

void Database::RunRead(Transaction transaction) {
  std::unique_ptr<Connection> reader;
  if (const std::scoped_lock lock(readers_mutex_); !idle_readers_.empty()) {
    reader = std::move(idle_readers_.back());
    idle_readers_.pop_back();
  }
  if (!reader) {
    reader = std::make_unique<Connection>(file_);
    reader->Script("PRAGMA query_only = ON; PRAGMA temp_store = MEMORY");
  }
  Transact(*reader, "BEGIN", transaction);
  const std::scoped_lock lock(readers_mutex_);
  if (idle_readers_.size() < kIdleReaders) idle_readers_.push_back(std::move(reader));
}

void Database::RunWrite(Commit commit, Transaction transaction) {
  const std::scoped_lock turn(writer_turns_);
  disk_.MakeRoom(commit == Commit::kBulk);
  if (const bool sync = commit == Commit::kDurable; sync != syncs_) {
    writer_.Script(sync ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    syncs_ = sync;
  }
  Transact(writer_, "BEGIN IMMEDIATE", [&](Connection& db) {
    transaction(db);
    RunFollowUps(db);
  });
  for (const int64_t run_id : writer_.TakeTouched()) changes_.Notify(run_id);
}

void Database::WriteInTurns(Commit commit, std::span<const int64_t> ids,
                            absl::FunctionRef<void(Connection&, int64_t)> body) {
  using Clock = std::chrono::steady_clock;
  while (!ids.empty()) {
    RunWrite(commit, [&](Connection& db) {
      const auto end = Clock::now() + std::chrono::milliseconds(DiskIsFull() ? 0 : 20);
      do {
        body(db, ids.front());
        ids = ids.subspan(1);
      } while (!ids.empty() && Clock::now() < end);
    });
  }
}

void Database::RunFollowUps(Connection& db) const {
  // A follow-up may bring further runs to rest.
  for (auto runs = db.TakeRested(); !runs.empty(); runs = db.TakeRested()) {
    for (const int64_t run_id : runs) {
      for (const FollowUp& follow_up : follow_ups_) follow_up(db, run_id);
    }
  }
}

void Database::ReadAtLength(Transaction body) {
  ++long_reads_;
  const absl::Cleanup done = [&] { --long_reads_; };
  RunRead(body);
}

// SQLite passes on to the copy whatever the source's own connection writes between the steps. So
// the source is the writer: a reader would start again at each commit, or hold the WAL throughout.
void Database::CopyTo(const std::filesystem::path& file) {
  constexpr int kPagesATurn = 256;
  Connection copy(file);
  copy.Script("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
  std::unique_lock turn(writer_turns_);
  sqlite3_backup* const backup =
      sqlite3_backup_init(copy.handle(), "main", writer_.handle(), "main");
  int status = backup != nullptr ? SQLITE_OK : sqlite3_errcode(copy.handle());
  while (status == SQLITE_OK) {
    turn.unlock();
    turn.lock();
    status = sqlite3_backup_step(backup, kPagesATurn);
  }
  sqlite3_backup_finish(backup);
  if (status == SQLITE_DONE) return;
  throw Error(status == SQLITE_FULL ? Code::kResourceExhausted : Code::kInternal,
              "cannot copy the store: {}", sqlite3_errstr(status));
}

void Database::Shrink() {
  // In small steps, so that jobs keep writing and a full disk has room for the WAL.
  for (bool more = true; more;) {
    more = Write(Commit::kLazy, [](Connection& db) {
      const auto before = db.Integer("PRAGMA freelist_count");
      db.Script("PRAGMA incremental_vacuum(512)");
      return db.Integer("PRAGMA freelist_count") < before;
    });
  }
  const std::scoped_lock turn(writer_turns_);
  writer_.Script("PRAGMA wal_checkpoint(TRUNCATE)");
}

int64_t Database::BytesOnDisk() const {
  return static_cast<int64_t>(std::filesystem::file_size(file_) +
                              std::filesystem::file_size(file_.string() + "-wal"));
}

}  // namespace reprise
