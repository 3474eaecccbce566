#include "client/gateway/mlflow/calls.h"
#include "client/gateway/mlflow/listing.h"
#include "client/gateway/mlflow/paging.h"
#include "client/gateway/mlflow/terms.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise::mlflow {
namespace {

Json ExperimentJson(const v1::Experiment& experiment) {
  return {{"experiment_id", std::to_string(experiment.id())},
          {"name", TheirExperimentName(experiment.name())},
          {"artifact_location", "mlflow-artifacts:/"},
          {"lifecycle_stage", experiment.deleted() ? "deleted" : "active"},
          {"creation_time", experiment.create_time_ms()},
          {"last_update_time", experiment.update_time_ms()},
          {"tags", PairsJson(experiment.keyed_tags())}};
}

v1::UpdateExperimentRequest ExperimentEdit(const Json& request) {
  v1::UpdateExperimentRequest edit;
  edit.set_id(ParseId("experiment", RequiredText(request, "experiment_id")));
  return edit;
}

Json SetDeleted(Client& client, const Json& request, bool deleted) {
  v1::UpdateExperimentRequest edit = ExperimentEdit(request);
  edit.set_deleted(deleted);
  client.UpdateExperiment(edit);
  return {};
}

}  // namespace

Json CreateExperiment(Client& client, const Json& request) {
  v1::CreateExperimentRequest create;
  create.set_name(OurExperimentName(RequiredText(request, "name")));
  *create.mutable_keyed_tags() = Pairs(request, "tags");
  return {{"experiment_id", std::to_string(client.CreateExperiment(create).id())}};
}

Json GetExperiment(Client& client, const Json& request) {
  return {{"experiment",
           ExperimentJson(ExperimentWithId(client, RequiredText(request, "experiment_id")))}};
}

Json GetExperimentByName(Client& client, const Json& request) {
  return {{"experiment",
           ExperimentJson(ExperimentNamed(client, RequiredText(request, "experiment_name")))}};
}

Json SearchExperiments(Client& client, const Json& request) {
  const std::optional<bool> deleted = WantsDeleted(request, "view_type");
  std::vector<Ordering> order;
  for (const std::string& clause : Texts(request, "order_by"))
    order.push_back(ParseOrdering(clause));
  if (order.empty()) order.push_back(ParseOrdering("creation_time DESC"));
  std::vector<Entry> entries;
  for (const v1::Experiment& experiment : client.ListExperiments()) {
    if (deleted && *deleted != experiment.deleted()) continue;
    Entry& entry = entries.emplace_back();
    entry.json = ExperimentJson(experiment);
    for (const char* name : {"name", "creation_time", "last_update_time"})
      entry.fields[{.name = name}] = entry.json[name];
    entry.fields[{.name = "experiment_id"}] = experiment.id();
    entry.AddPairs(Field::kTag, List(entry.json, "tags"));
  }
  return SearchEntries("experiments", std::move(entries), ParseClauses(Text(request, "filter")),
                       order, request);
}

Json UpdateExperiment(Client& client, const Json& request) {
  v1::UpdateExperimentRequest edit = ExperimentEdit(request);
  edit.set_name(OurExperimentName(RequiredText(request, "new_name")));
  client.UpdateExperiment(edit);
  return {};
}

Json SetExperimentTag(Client& client, const Json& request) {
  v1::UpdateExperimentRequest edit = ExperimentEdit(request);
  *edit.mutable_set_tags() = Pair(request);
  client.UpdateExperiment(edit);
  return {};
}

Json DeleteExperimentTag(Client& client, const Json& request) {
  v1::UpdateExperimentRequest edit = ExperimentEdit(request);
  const std::string key = RequiredText(request, "key");
  if (!ExperimentWithId(client, std::to_string(edit.id())).keyed_tags().contains(key))
    throw Error(Code::kNotFound, "experiment {} has no tag {}", edit.id(), Quoted(key));
  edit.add_remove_tags(key);
  client.UpdateExperiment(edit);
  return {};
}

Json DeleteExperiment(Client& client, const Json& request) {
  return SetDeleted(client, request, true);
}

Json RestoreExperiment(Client& client, const Json& request) {
  return SetDeleted(client, request, false);
}

}  // namespace reprise::mlflow
