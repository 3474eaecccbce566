#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reprise/v1/run.pb.h"
#include "server/db/connection.h"
#include "server/store/attempt_table.h"
#include "server/store/block.h"

namespace reprise {

// Appends points to a run's journal, and moves its step. Their steps may repeat or go back.
// `unordered` is as in RunLog.
void AppendPoints(Connection& db, AttemptId attempt, const v1::PointBatch& batch,
                  bool unordered = false);

// Works out the summaries of a run's series anew, after its lineage has changed.
void ResummarizeSeries(Connection& db, int64_t run_id);

struct SeriesInfo {
  int64_t name_id = 0;
  std::string name;
  ValueSummary visible;  // Empty where all its points are superseded.
  Point last;            // Without its position.
};
// In the order of their names.
std::vector<SeriesInfo> LoadSeries(Connection& db, int64_t run_id);

// Throws kNotFound, with the nearest name.
SeriesInfo FindSeries(const std::vector<SeriesInfo>& all, int64_t run_id, const std::string& name);

// Replaces the figures of the run's best snapshot, by which queries rank it.
void SaveBestValues(Connection& db, int64_t run_id,
                    const google::protobuf::Map<std::string, double>& values);

// Describes a block without its points.
struct BlockInfo {
  int64_t attempt = 0;
  int64_t min_step = 0;
  int64_t max_step = 0;
  int64_t data_id = 0;
  ValueSummary values;
};
// All of a series, superseded or not, in the order of the journal.
std::vector<BlockInfo> ListBlocks(Connection& db, int64_t run_id, int64_t name_id);
std::vector<Point> LoadBlockData(Connection& db, int64_t data_id);

struct Block {
  int64_t attempt = 0;
  std::vector<Point> points;
};
// The points of a series at the journal positions `first` to `last`, in at most this many blocks.
std::vector<Block> ReadBlocks(Connection& db, int64_t run_id, int64_t name_id, int64_t first,
                              int64_t last, int64_t max_blocks);

}  // namespace reprise
