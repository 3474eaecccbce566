#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "server/db/changes.h"
#include "server/db/connection.h"
#include "server/db/disk.h"

namespace reprise {

// What a commit promises. Each kind survives the server's death.
enum class Commit : std::uint8_t {
  kDurable,  // Survives a power cut, with all commits before it.
  kLazy,     // A power cut may undo it.
  kBulk,     // As kLazy, and refused where the disk is nearly full.
};

// The SQLite file: one writer at a time, and any number of readers beside it. Thread-safe.
// A transaction commits when its callable returns, and rolls back when that throws. It must not
// wait for the network or start another.
class Database {
 public:
  // Opens or creates the file, and migrates it.
  explicit Database(const std::filesystem::path& file);

  template <class Body>
  auto Read(const Body& body) {
    return WithResult(body, [&](Transaction transaction) { RunRead(transaction); });
  }

  template <class Body>
  auto Write(Commit commit, const Body& body) {
    return WithResult(body, [&](Transaction transaction) { RunWrite(commit, transaction); });
  }

  // Passes each id to `body`, in as many commits as keep other writers' waits short and the WAL
  // within the room that a full disk has left.
  void WriteInTurns(Commit commit, std::span<const int64_t> ids,
                    absl::FunctionRef<void(Connection&, int64_t id)> body);

  // Has each write, just before it commits, pass on the runs that it brought to rest. So what
  // follows from a run's end is stored with that end, or not at all. Call it before any thread
  // writes.
  using FollowUp = std::function<void(Connection&, int64_t run_id)>;
  void AddFollowUp(FollowUp follow_up) { follow_ups_.push_back(std::move(follow_up)); }

  // For a read that may take many seconds. The WAL grows meanwhile, in place of writers waiting.
  void ReadAtLength(absl::FunctionRef<void(Connection&)> body);

  // Copies the database, as it is when this returns, to a new file. Writers go on meanwhile.
  void CopyTo(const std::filesystem::path& file);

  // Returns free pages, and the WAL, to the file system.
  void Shrink();
  int64_t BytesOnDisk() const;
  bool DiskIsFull() const { return disk_.IsFull(); }

  Changes& changes() { return changes_; }

 private:
  using Transaction = absl::FunctionRef<void(Connection&)>;

  // Gives the writer to threads in the order in which they asked, so that a job that writes in a
  // loop cannot starve a submit.
  class Turns {
   public:
    void lock();
    void unlock();

   private:
    std::mutex mutex_;
    std::condition_variable wake_;
    uint64_t issued_ = 0;
    uint64_t served_ = 0;
  };

  template <class Body, class Runner>
  static auto WithResult(const Body& body, const Runner& run) {
    using Result = std::invoke_result_t<Body, Connection&>;
    if constexpr (std::is_void_v<Result>) {
      run(body);
    } else {
      Result result{};
      run([&](Connection& db) { result = body(db); });
      return result;
    }
  }

  void RunRead(Transaction transaction);
  void RunWrite(Commit commit, Transaction transaction);
  void RunFollowUps(Connection& db) const;

  std::filesystem::path file_;
  Changes changes_;
  std::vector<FollowUp> follow_ups_;

  Turns writer_turns_;
  Disk disk_;
  Connection writer_;
  bool syncs_ = true;
  std::atomic<int> long_reads_ = 0;

  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<Connection>> idle_readers_;
};

}  // namespace reprise
