#include "client/gateway/mlflow/terms.h"

#include <absl/container/flat_hash_map.h>

#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise::mlflow {

std::string OurExperimentName(const std::string& name) {
  return name == "Default" ? "default" : name;
}

std::string TheirExperimentName(const std::string& name) {
  return name == "default" ? "Default" : name;
}

v1::Experiment ExperimentWithId(Client& client, const std::string& id) {
  v1::ListExperimentsRequest request;
  request.set_id(ParseId("experiment", id));
  return client.ListExperiments(request).at(0);
}

v1::Experiment ExperimentNamed(Client& client, const std::string& their_name) {
  v1::ListExperimentsRequest request;
  request.set_name(OurExperimentName(their_name));
  return client.ListExperiments(request).at(0);
}

const char* StatusOf(v1::RunState state) {
  switch (state) {
    case v1::RUN_STATE_QUEUED:
      return "SCHEDULED";
    case v1::RUN_STATE_SUCCEEDED:
      return "FINISHED";
    case v1::RUN_STATE_FAILED:
      return "FAILED";
    case v1::RUN_STATE_STOPPED:
      return "KILLED";
    default:
      return "RUNNING";
  }
}

std::optional<v1::Outcome> OutcomeOf(const Json& info) {
  const std::string status = RequiredText(info, "status");
  if (status == "RUNNING" || status == "SCHEDULED") return std::nullopt;
  for (const auto state : {v1::RUN_STATE_SUCCEEDED, v1::RUN_STATE_FAILED, v1::RUN_STATE_STOPPED}) {
    if (status != StatusOf(state)) continue;
    v1::Outcome outcome;
    outcome.set_state(state);
    if (const auto time = Integer(info, "end_time")) outcome.set_end_time_ms(*time);
    return outcome;
  }
  throw Invalid("a status is RUNNING, SCHEDULED, FINISHED, FAILED or KILLED, not {}",
                Quoted(status));
}

v1::UpdateRunRequest Tagging(const std::string& run, TextMap tags) {
  v1::UpdateRunRequest edit;
  edit.set_run(run);
  if (tags.contains(kNameTag) && !tags.at(kNameTag).empty()) edit.set_name(tags.at(kNameTag));
  if (tags.contains(kNotesTag)) edit.set_notes(tags.at(kNotesTag));
  tags.erase(kNameTag);
  tags.erase(kNotesTag);
  *edit.mutable_set_keyed_tags() = std::move(tags);
  return edit;
}

v1::LogRunRequest Logging(const std::string& run, const Json::array_t& parameters,
                          std::span<const Json> metrics) {
  v1::LogRunRequest request;
  request.set_run(run);
  request.set_even_if_ended(true);
  v1::RunLog& log = *request.mutable_log();
  log.set_unordered(true);
  for (const Json& parameter : parameters) {
    const std::string value = Text(parameter, "value");
    const auto entry =
        log.mutable_parameters()->try_emplace(RequiredText(parameter, "key"), value).first;
    if (entry->second != value)
      throw Invalid("the parameter {} comes with two values", Quoted(entry->first));
  }
  v1::PointBatch& points = *log.mutable_points();
  absl::flat_hash_map<std::string, int> indexes;
  for (const Json& metric : metrics) {
    const auto [name, added] = indexes.emplace(RequiredText(metric, "key"), points.names_size());
    if (added) points.add_names(name->first);
    const std::optional<int64_t> time = Integer(metric, "timestamp");
    if (!time) throw Invalid("the metric {} comes without a `timestamp`", Quoted(name->first));
    points.add_name_indexes(name->second);
    points.add_steps(Integer(metric, "step").value_or(0));
    points.add_values(Real(metric, "value"));
    points.add_times_ms(*time);
  }
  return request;
}

std::string ArtifactUri(const std::string& run) {
  return fmt::format("mlflow-artifacts:/{}/artifacts", run);
}

}  // namespace reprise::mlflow
