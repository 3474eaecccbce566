#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reprise/v1/run.pb.h"
#include "server/db/connection.h"

namespace reprise {

// A run as it is stored.
struct RunRecord {
  v1::Run run;  // Without what Describe derives: epoch, metrics, best and attempts.
  int64_t queue_time_ms = 0;
  int64_t head_attempt = 0;   // The last one that began training. Its history is the visible one.
  int64_t resume_from = 0;    // The snapshot that the next attempt must start from, or 0.
  int64_t failures = 0;       // Attempts in a row that count toward the retry limit.
  int64_t furthest_step = 0;  // Passing it is progress.
};

// Returns the id of a new row, for SaveRun to fill. An empty request id is none.
int64_t InsertRun(Connection& db, const std::string& request_id);
void SaveRun(Connection& db, const RunRecord& record);
// Throws kNotFound.
RunRecord LoadRun(Connection& db, int64_t id);

// The run that an id, or a name that only one run has, refers to. It is among the deleted runs or
// among the others.
int64_t FindRun(Connection& db, const std::string& reference, bool deleted = false);
std::optional<int64_t> FindRequest(Connection& db, const std::string& request_id);

v1::RunState StateOf(Connection& db, int64_t id);
// Without those trained elsewhere.
int64_t CountRuns(Connection& db, v1::RunState state);
std::vector<int64_t> DeletedRuns(Connection& db);

// A run trained elsewhere is quiet once it is open and has not reported for five minutes.
void NoteReport(Connection& db, int64_t id, int64_t time_ms);
// An expression over `runs`, with the present time as ?1: when a quiet run last reported, or NULL.
std::string QuietSinceExpression();

// Notes the number of a request to log. Returns whether it is above all before it.
bool AdvanceSequence(Connection& db, int64_t id, int64_t sequence);

// Removes a run with all that it owns, if it is deleted. Returns whether it was.
bool PurgeRun(Connection& db, int64_t id);

}  // namespace reprise
