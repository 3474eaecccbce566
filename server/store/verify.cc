#include "server/store/verify.h"

#include <tuple>

#include "common/text/printable.h"
#include "core/base/hash.h"
#include "core/base/text.h"
#include "server/store/metric_table.h"
#include "server/store/run_table.h"

namespace reprise {
namespace {

// A table of all that runs keep as blobs.
std::string BlobUses() {
  return "(SELECT run_id, blob_id, 'the snapshot at step ' || step AS what FROM snapshots"
         " UNION ALL SELECT run_id, blob_id, 'the snapshot that it starts from' FROM run_inputs"
         " UNION ALL SELECT run_id, blob_id, 'the file ' || path FROM files)";
}

class Verifier {
 public:
  explicit Verifier(Database& database) : database_(database) {}

  v1::CheckStoreResponse Run() && {
    Guarded("the database",
            [&] { database_.ReadAtLength([&](Connection& db) { CheckStructure(db); }); });
    Guarded("the runs", [&] { ForEachId("runs", &Verifier::CheckRun); });
    Guarded("the snapshots", [&] { ForEachId("chunks", &Verifier::CheckChunk); });
    return std::move(report_);
  }

 private:
  void Note(const std::string& problem) {
    constexpr int kMostProblems = 1000;
    if (report_.problems_size() < kMostProblems)
      report_.add_problems(Shortened(Printable(problem), 1000));
  }

  // Damage to one part must not hide that to the next.
  void Guarded(const std::string& part, absl::FunctionRef<void()> check) {
    try {
      check();
    } catch (const Error& error) {
      if (error.code() != Code::kDataLoss) throw;
      Note(fmt::format("{}: {}", part, error.what()));
    }
  }

  // A transaction for each row, so that the WAL stays short.
  void ForEachId(const std::string& table, void (Verifier::*check)(Connection&, int64_t)) {
    for (const int64_t id :
         database_.Read([&](Connection& db) { return db.Integers("SELECT id FROM " + table); })) {
      database_.Read([&](Connection& db) {
        if (db.Integer("SELECT 1 FROM " + table + " WHERE id = ?", id)) (this->*check)(db, id);
      });
    }
  }

  void CheckStructure(Connection& db) {
    for (const std::string& line : db.Texts("PRAGMA integrity_check")) {
      if (line != "ok") Note("the database: " + line);
    }
    for (const std::string& table :
         db.Texts("SELECT DISTINCT \"table\" FROM pragma_foreign_key_check")) {
      Note(fmt::format("the database: rows of `{}` refer to rows that are gone", table));
    }
    report_.set_snapshots(db.Integer("SELECT count(*) FROM snapshots").value_or(0));
    report_.set_files(db.Integer("SELECT count(*) FROM files").value_or(0));
    for (Rows rows = db.Query(
             "SELECT run_id, what FROM " + BlobUses() +
             " JOIN blobs ON blobs.id = blob_id WHERE size !="
             " (SELECT total(length(bytes)) FROM blob_chunks JOIN chunks ON chunks.id = chunk_id"
             "  WHERE blob_id = blobs.id)");
         rows.Next();) {
      Note(fmt::format("run {}: {} lacks a part", rows.Integer(0), rows.View(1)));
    }
  }

  void CheckRun(Connection& db, int64_t id) {
    report_.set_runs(report_.runs() + 1);
    Guarded(fmt::format("run {}", id), [&] { LoadRun(db, id); });
    for (const SeriesInfo& series : LoadSeries(db, id)) {
      Guarded(fmt::format("run {}, metric {}", id, Quoted(series.name)), [&] {
        for (const BlockInfo& block : ListBlocks(db, id, series.name_id)) CheckBlock(db, block);
      });
    }
  }

  void CheckBlock(Connection& db, const BlockInfo& block) {
    const auto figures = [](const ValueSummary& values) {
      return std::tuple(values.count, values.non_finite, values.min, values.max, values.sum);
    };
    report_.set_points(report_.points() + block.values.count);
    if (figures(Summarize(LoadBlockData(db, block.data_id))) == figures(block.values)) return;
    throw Error(Code::kDataLoss, "the points of steps {} to {} do not match their summary",
                block.min_step, block.max_step);
  }

  // A chunk is read once, however many snapshots share it.
  void CheckChunk(Connection& db, int64_t id) {
    Rows chunk = db.Query("SELECT hash, bytes FROM chunks WHERE id = ?", id);
    if (chunk.Next() && HashBytes(chunk.View(1)) == chunk.View(0)) return;
    for (Rows rows = db.Query("SELECT DISTINCT run_id, what FROM " + BlobUses() +
                                  " JOIN blob_chunks USING (blob_id) WHERE chunk_id = ?",
                              id);
         rows.Next();) {
      Note(fmt::format("run {}: {} fails its checksum", rows.Integer(0), rows.View(1)));
    }
  }

  Database& database_;
  v1::CheckStoreResponse report_;
};

}  // namespace

v1::CheckStoreResponse Verify(Database& database) { return Verifier(database).Run(); }

}  // namespace reprise
