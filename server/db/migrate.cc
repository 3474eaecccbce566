#include "server/db/migrate.h"

#include <sqlite3.h>

#include <array>

namespace reprise {
namespace {

constexpr int64_t kApplicationId = 0x52505253;  // "RPRS"

constexpr std::array kMigrations = {
#include "migrations.inc"
};

}  // namespace

std::span<const char* const> Migrations() { return kMigrations; }

void Migrate(Connection& db, std::span<const char* const> migrations) {
  const std::string file = sqlite3_db_filename(db.handle(), "main");
  if (sqlite3_libversion_number() < 3'051'003) {
    throw Error(Code::kFailedPrecondition,
                "SQLite {} can corrupt its write-ahead log; Reprise needs 3.51.3 or later",
                sqlite3_libversion());
  }
  const bool empty = db.Integer("SELECT count(*) FROM sqlite_schema") == 0;
  if (!empty && db.Integer("PRAGMA application_id") != kApplicationId) {
    throw Error(Code::kFailedPrecondition,
                "{} is not a Reprise store; move it away, or set REPRISE_HOME to another folder",
                file);
  }
  const int64_t version = db.Integer("PRAGMA user_version").value_or(0);
  if (version > std::ssize(migrations)) {
    throw Error(Code::kFailedPrecondition,
                "{} was written by a newer Reprise (schema {}; this one reads {}); upgrade Reprise",
                file, version, migrations.size());
  }
  // The first two are silently ignored once the journal mode is set.
  if (empty) db.Script("PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL");
  db.Script("PRAGMA journal_mode = WAL");
  for (int64_t next = version; next < std::ssize(migrations); ++next) {
    db.Script(fmt::format(
        "BEGIN IMMEDIATE; {}; PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
        migrations[next], kApplicationId, next + 1));
  }
}

}  // namespace reprise
