#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reprise/v1/sweep.pb.h"
#include "server/db/connection.h"

namespace reprise {

// A sweep as it is stored.
struct SweepRecord {
  v1::Sweep sweep;  // Without what follows from its trials.
  bool stopped = false;
  int64_t queue_time_ms = 0;  // Which a promoted trial takes.
};

// What to subscribe to, in place of a run's id, to hear when a trial is saved.
inline int64_t SweepTopic(int64_t sweep_id) { return -sweep_id; }

// Gives the record its id. An empty request id is none.
void InsertSweep(Connection& db, SweepRecord& record, const std::string& request_id);
// Only its flag and its queue time ever change.
void SaveSweep(Connection& db, const SweepRecord& record);
// Throws kNotFound.
SweepRecord LoadSweep(Connection& db, int64_t id);
std::optional<int64_t> FindSweepRequest(Connection& db, const std::string& request_id);
// Those with a trial that is not deleted, newest first.
std::vector<int64_t> SweepsBefore(Connection& db, int64_t id, int64_t limit);

// The sweep of which a run is a trial, unless the run is deleted.
std::optional<int64_t> SweepOf(Connection& db, int64_t run_id);
void SaveTrial(Connection& db, int64_t sweep_id, v1::Trial trial);
// Those that are not deleted, in order, each with its run's state and step.
std::vector<v1::Trial> LoadTrials(Connection& db, int64_t sweep_id);
// Deleted or not.
std::vector<int64_t> TrialRuns(Connection& db, int64_t sweep_id);

}  // namespace reprise
