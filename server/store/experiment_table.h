#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reprise/v1/experiment.pb.h"
#include "server/db/connection.h"

// A trigger adds the experiment that a run names, so no run lacks one.

namespace reprise {

std::optional<int64_t> FindExperiment(Connection& db, const std::string& name);
int64_t InsertExperiment(Connection& db, const std::string& name);
// Throws kNotFound.
v1::Experiment LoadExperiment(Connection& db, int64_t id);
void SaveExperiment(Connection& db, const v1::Experiment& experiment);
std::vector<int64_t> ExperimentsFrom(Connection& db, int64_t first_id, int64_t limit);

// Deleted or not.
std::vector<int64_t> RunsOfExperiment(Connection& db, int64_t id);

// Removes those that are deleted and have no runs left.
void PurgeExperiments(Connection& db);

}  // namespace reprise
