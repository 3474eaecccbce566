#pragma once

#include <optional>
#include <span>
#include <string>

#include "client/api/client.h"
#include "client/gateway/mlflow/wire.h"

// What MLflow's terms are in ours. Serving and importing both go by these.

namespace reprise::mlflow {

// Tags that are a run's name and its notes.
constexpr const char* kNameTag = "mlflow.runName";
constexpr const char* kNotesTag = "mlflow.note.content";
constexpr const char* kUserTag = "mlflow.user";
constexpr const char* kParentTag = "mlflow.parentRunId";

// What has no place of its own in a run, such as its models and data sets, is kept in tags and
// files under these two. MLflow's client is shown neither.
constexpr const char* kHiddenTags = "mlflow.hidden.";
constexpr const char* kHiddenFolder = ".mlflow";

// The default experiment is `default` here and `Default` there.
std::string OurExperimentName(const std::string& name);
std::string TheirExperimentName(const std::string& name);
// Throws kNotFound.
v1::Experiment ExperimentWithId(Client& client, const std::string& id);
v1::Experiment ExperimentNamed(Client& client, const std::string& their_name);

const char* StatusOf(v1::RunState state);
// From `status` and `end_time`. Nothing for a run that goes on.
std::optional<v1::Outcome> OutcomeOf(const Json& info);

// The edit that sets these tags.
v1::UpdateRunRequest Tagging(const std::string& run, TextMap tags);
// From a request's `params` and `metrics`. Any run that is trained elsewhere takes it, ended or
// not.
v1::LogRunRequest Logging(const std::string& run, const Json::array_t& parameters,
                          std::span<const Json> metrics);

std::string ArtifactUri(const std::string& run);

}  // namespace reprise::mlflow
