#include "client/gateway/mlflow/calls.h"
#include "client/gateway/mlflow/terms.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise::mlflow {
namespace {

constexpr const char* kUnknownUser = "unknown";

Json InfoJson(const v1::FlatRun& flat) {
  const v1::Run& run = flat.run();
  const std::string id = std::to_string(run.id());
  const auto user = run.keyed_tags().find(kUserTag);
  Json info = {{"run_id", id},
               {"run_uuid", id},
               {"run_name", run.name()},
               {"experiment_id", std::to_string(flat.experiment_id())},
               {"user_id", user != run.keyed_tags().end() ? user->second : kUnknownUser},
               {"status", StatusOf(run.state())},
               {"start_time", run.has_start_time_ms() ? run.start_time_ms() : run.create_time_ms()},
               {"artifact_uri", ArtifactUri(id)},
               {"lifecycle_stage", run.has_delete_time_ms() ? "deleted" : "active"}};
  if (run.has_end_time_ms()) info["end_time"] = run.end_time_ms();
  return info;
}

TextMap TagsOf(const v1::Run& run) {
  TextMap tags;
  for (const std::string& tag : run.tags()) tags[tag] = "";
  for (const auto& [key, value] : run.keyed_tags()) {
    if (!key.starts_with(kHiddenTags)) tags[key] = value;
  }
  tags[kNameTag] = run.name();
  if (!run.notes().empty()) tags[kNotesTag] = run.notes();
  return tags;
}

}  // namespace

std::string RunOf(const Json& request) {
  const bool older = !request.contains("run_id") && request.contains("run_uuid");
  return std::to_string(ParseId("run", RequiredText(request, older ? "run_uuid" : "run_id")));
}

v1::FlatRun FindRun(Client& client, const std::string& run) {
  v1::SearchRunsRequest request;
  request.set_id(ParseId("run", run));
  return client.Search(request).runs(0);
}

Json RunJson(Client& client, const v1::FlatRun& flat) {
  const v1::PointBatch& points = flat.last_points();
  Json json;
  json["info"] = InfoJson(flat);
  Json& data = json["data"];
  data["params"] = PairsJson(flat.run().parameters());
  data["tags"] = PairsJson(TagsOf(flat.run()));
  Json& metrics = data["metrics"] = Json::array();
  for (int i = 0; i < points.names_size(); ++i) {
    Json& metric = metrics.emplace_back();
    metric["key"] = points.names(i);
    metric["step"] = points.steps(i);
    metric["timestamp"] = points.times_ms(i);
    metric["value"] = RealJson(points.values(i));
  }
  AddLinks(client, flat.run(), json);
  return json;
}

Json CreateRun(Client& client, const Json& request) {
  const std::string experiment_id = Text(request, "experiment_id");
  const v1::Experiment experiment =
      ExperimentWithId(client, experiment_id.empty() ? "0" : experiment_id);
  if (experiment.deleted())
    throw Invalid("experiment {} is deleted; restore it to add a run", experiment.id());
  TextMap tags = Pairs(request, "tags");
  if (const std::string user = Text(request, "user_id"); !user.empty() && user != kUnknownUser)
    tags.try_emplace(kUserTag, user);
  const v1::UpdateRunRequest labels = Tagging("", std::move(tags));
  const std::string name = Text(request, "run_name");
  if (!name.empty() && labels.has_name() && name != labels.name()) {
    throw Invalid("`run_name` is {}, but the tag {} is {}", Quoted(name), kNameTag,
                  Quoted(labels.name()));
  }
  v1::OpenRunRequest open;
  open.set_name(name.empty() ? labels.name() : name);
  open.set_notes(labels.notes());
  open.set_experiment(experiment.name());
  open.set_start_time_ms(Integer(request, "start_time").value_or(0));
  *open.mutable_log()->mutable_keyed_tags() = labels.set_keyed_tags();
  v1::FlatRun flat;
  *flat.mutable_run() = client.Open(std::move(open));
  flat.set_experiment_id(experiment.id());
  return {{"run", RunJson(client, flat)}};
}

Json GetRun(Client& client, const Json& request) {
  return {{"run", RunJson(client, FindRun(client, RunOf(request)))}};
}

Json UpdateRun(Client& client, const Json& request) {
  const std::string run = RunOf(request);
  const v1::Run before = client.Get(run);
  Json change = request;
  if (Text(change, "status").empty() && Integer(change, "end_time"))
    change["status"] = StatusOf(before.state());
  if (!Text(change, "status").empty()) {
    const std::optional<v1::Outcome> outcome = OutcomeOf(change);
    // Renaming a run sends its status along.
    const bool same =
        change["status"] == StatusOf(before.state()) &&
        (!outcome || !outcome->has_end_time_ms() || outcome->end_time_ms() == before.end_time_ms());
    if (!same) outcome ? client.End(run, *outcome, /*amend=*/true) : client.Reopen(run);
  }
  if (const std::string name = Text(request, "run_name"); !name.empty() && name != before.name()) {
    v1::UpdateRunRequest edit;
    edit.set_run(run);
    edit.set_name(name);
    client.Update(edit);
  }
  return {{"run_info", InfoJson(FindRun(client, run))}};
}

Json DeleteRun(Client& client, const Json& request) {
  const std::string run = RunOf(request);
  if (!FindRun(client, run).run().has_delete_time_ms()) client.Delete(run);
  return {};
}

Json RestoreRun(Client& client, const Json& request) {
  const std::string run = RunOf(request);
  if (FindRun(client, run).run().has_delete_time_ms()) client.Restore(run);
  return {};
}

}  // namespace reprise::mlflow
