#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reprise/v1/run.pb.h"
#include "server/db/connection.h"

namespace reprise {

struct AttemptId {
  int64_t run = 0;
  int64_t number = 0;
};

// Adds a run's next attempt, which is live while its token is.
AttemptId InsertAttempt(Connection& db, int64_t run_id, const std::string& token);
// Saving one that has an end time revokes its token.
void SaveAttempt(Connection& db, int64_t run_id, const v1::Attempt& attempt);
v1::Attempt LoadAttempt(Connection& db, AttemptId id);
// The last ones, oldest first.
std::vector<v1::Attempt> LoadAttempts(Connection& db, int64_t run_id, int64_t limit);

std::optional<AttemptId> FindLiveAttempt(Connection& db, const std::string& token);
std::vector<std::string> LiveTokens(Connection& db);

// Which steps of which attempts make up a run's visible history: all of the head attempt, the
// attempt that took its snapshot up to that snapshot, and so on back. All else is superseded.
// Nothing is rewritten by a resume, so resuming from a superseded snapshot brings its history back.
class Lineage {
 public:
  Lineage() = default;
  Lineage(Connection& db, int64_t run_id);

  bool Contains(int64_t attempt, int64_t step) const;
  // The last step of an attempt that is visible, if any is.
  std::optional<int64_t> LastStep(int64_t attempt) const;
  // The steps after which one attempt took over from another, in order.
  std::set<int64_t> ResumeSteps() const;

 private:
  std::map<int64_t, int64_t> last_steps_;
};

}  // namespace reprise
