#include <sqlite3.h>

#include <csignal>

#include "server/db/migrate.h"
#include "tests/server/store_fixture.h"
#include "tests/support/program.h"

namespace reprise {
namespace {

class MigrationTest : public testing::Test {
 protected:
  void ExpectRefusedUntouched(Code code, const char* words) {
    const std::string before = FileBytes(file_);
    EXPECT_TRUE(Refuses(code, words, [&] { const Store store(file_); }));
    EXPECT_TRUE(FileBytes(file_) == before);
  }

  test::Scratch folder_;
  std::filesystem::path file_ = folder_.path() / "reprise.db";
};

TEST_F(MigrationTest, ANewStoreHasItsPageSizeVacuumAndWal) {
  Store(file_).Read([](Connection& db) {
    EXPECT_EQ(db.Integer("PRAGMA page_size"), 8192);
    EXPECT_EQ(db.Integer("PRAGMA auto_vacuum"), 2);
    EXPECT_EQ(db.Integer("SELECT journal_mode = 'wal' FROM pragma_journal_mode"), 1);
    EXPECT_EQ(db.Integer("PRAGMA user_version"), std::ssize(Migrations()));
  });
}

TEST_F(MigrationTest, OneThatIsKilledMidwayLeavesTheStoreWholeAndIsRetried) {
  {
    Store store(file_);
    SubmitSpirals(store);
  }
  std::vector<const char*> migrations(Migrations().begin(), Migrations().end());
  migrations.push_back(
      "CREATE TABLE added (x); UPDATE runs SET name = 'migrated'; SELECT midway()");
  const auto migrate = [&](void (*midway)(sqlite3_context*, int, sqlite3_value**)) {
    Connection db(file_);
    sqlite3_create_function(db.handle(), "midway", 0, SQLITE_UTF8, nullptr, midway, nullptr,
                            nullptr);
    Migrate(db, migrations);
  };
  const auto die = [](sqlite3_context* context, int, sqlite3_value**) {
    // The half-made change is on disk, as a large one's would be.
    sqlite3_db_cacheflush(sqlite3_context_db_handle(context));
    raise(SIGKILL);
  };
  EXPECT_EXIT(migrate(die), testing::KilledBySignal(SIGKILL), "");
  const auto migrated_runs = [&] {
    return Connection(file_).Integer("SELECT count(*) FROM runs WHERE name = 'migrated'");
  };
  EXPECT_EQ(migrated_runs(), 0);
  migrate([](sqlite3_context*, int, sqlite3_value**) {});
  EXPECT_EQ(migrated_runs(), 1);
  ExpectRefusedUntouched(Code::kFailedPrecondition, "newer Reprise");
}

TEST_F(MigrationTest, AnotherProgramsDatabaseIsRefused) {
  Connection(file_).Script("CREATE TABLE recipes (name)");
  ExpectRefusedUntouched(Code::kFailedPrecondition, "not a Reprise store");
}

TEST_F(MigrationTest, AFileThatIsNoDatabaseIsRefused) {
  folder_.Write("reprise.db", std::string(9000, 'x'));
  ExpectRefusedUntouched(Code::kDataLoss, "not a database");
}

TEST(Disk, ANetworkFileSystemIsRefusedByName) {
  EXPECT_TRUE(Refuses(Code::kFailedPrecondition, "/nfs/me is on a network file system (NFS)",
                      [] { RefuseNetworkFileSystem(0x6969, "/nfs/me"); }));
  EXPECT_NO_THROW(RefuseNetworkFileSystem(0xef53, "/ext4"));
}

TEST_F(StoreTest, AFailedTransactionChangesNothingAndWakesNobody) {
  const int64_t id = SubmitSpirals(store_);
  Changes::Subscription watcher(store_.changes(), id);
  EXPECT_TRUE(Refuses(Code::kInvalidArgument, "midway", [&] {
    store_.Write(Commit::kDurable, [&](Connection& db) {
      db.Execute("DELETE FROM runs");
      db.Touch(id);
      throw Invalid("midway");
    });
  }));
  SubmitSpirals(store_);
  EXPECT_EQ(Count("runs"), 2);
  EXPECT_FALSE(watcher.Wait({}));
  Stop(store_, "1");
  EXPECT_TRUE(watcher.Wait({}));
}

}  // namespace
}  // namespace reprise
