#pragma once

#include <string>
#include <vector>

#include "server/db/connection.h"

namespace reprise {

// Whether each id is in the set. An id that no run has may be either.
using RunSet = std::vector<bool>;

// One more than the greatest id of a run.
size_t IdBound(Connection& db);
// Leaves in the set only the runs that are deleted, or only those that are not.
void KeepDeleted(Connection& db, RunSet& runs, bool deleted);

struct Selection {
  RunSet runs;                    // Deleted or not.
  std::vector<std::string> keys;  // Those that the filter names.
};

// The runs that pass a filter. Each comparison is one scan of its key, so the time does not depend
// on how many other keys the runs have. Throws kInvalidArgument, pointing at the fault.
// `lenient` reads keys as SearchRuns does.
Selection SelectRuns(Connection& db, const std::string& filter, bool lenient = false);

}  // namespace reprise
