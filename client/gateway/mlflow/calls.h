#pragma once

#include <span>
#include <string>

#include "client/api/client.h"
#include "client/gateway/mlflow/wire.h"

// MLflow's calls, under its own names for them. routes.cc has their paths. A reply of null is `{}`.
// One that can be long is text already, which takes a tenth of the memory.

namespace reprise::mlflow {

// experiments.cc
Json CreateExperiment(Client& client, const Json& request);
Json GetExperiment(Client& client, const Json& request);
Json GetExperimentByName(Client& client, const Json& request);
Json SearchExperiments(Client& client, const Json& request);
Json UpdateExperiment(Client& client, const Json& request);
Json SetExperimentTag(Client& client, const Json& request);
Json DeleteExperimentTag(Client& client, const Json& request);
Json DeleteExperiment(Client& client, const Json& request);
Json RestoreExperiment(Client& client, const Json& request);

// runs.cc
Json CreateRun(Client& client, const Json& request);
Json GetRun(Client& client, const Json& request);
Json UpdateRun(Client& client, const Json& request);
Json DeleteRun(Client& client, const Json& request);
Json RestoreRun(Client& client, const Json& request);

// logging.cc
Json LogMetric(Client& client, const Json& request);
Json LogParam(Client& client, const Json& request);
Json LogBatch(Client& client, const Json& request);
Json SetTag(Client& client, const Json& request);
Json DeleteTag(Client& client, const Json& request);
std::string GetMetricHistory(Client& client, const Json& request);

// search.cc
std::string SearchRuns(Client& client, const Json& request);

// links.cc
Json LogInputs(Client& client, const Json& request);
Json LogOutputs(Client& client, const Json& request);

// models.cc
Json LogModel(Client& client, const Json& request);
Json CreateLoggedModel(Client& client, const Json& request);
Json GetLoggedModel(Client& client, const Json& request);
Json FinalizeLoggedModel(Client& client, const Json& request);
Json DeleteLoggedModel(Client& client, const Json& request);
Json SetLoggedModelTags(Client& client, const Json& request);
Json DeleteLoggedModelTag(Client& client, const Json& request);
Json LogLoggedModelParams(Client& client, const Json& request);
Json SearchLoggedModels(Client& client, const Json& request);

// artifacts.cc
Json ListArtifacts(Client& client, const Json& request);
Json ListProxiedArtifacts(Client& client, const Json& request);

// What these files share.

// The id of the run that a request is about.
std::string RunOf(const Json& request);
// Deleted or not. Throws kNotFound.
v1::FlatRun FindRun(Client& client, const std::string& run);
Json RunJson(Client& client, const v1::FlatRun& flat);
// Adds `inputs` and `outputs`, where the run has any.
void AddLinks(Client& client, const v1::Run& run, Json& json);
// Gives each metric that has a `model_id` to that model as well.
void LogModelMetrics(Client& client, std::span<const Json> metrics);

}  // namespace reprise::mlflow
