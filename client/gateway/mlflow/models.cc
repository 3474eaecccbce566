// A logged model is a folder among its run's files, with a document beside it that describes it.

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <map>

#include "client/gateway/mlflow/calls.h"
#include "client/gateway/mlflow/documents.h"
#include "client/gateway/mlflow/listing.h"
#include "client/gateway/mlflow/terms.h"
#include "common/os/clock.h"
#include "common/os/token.h"
#include "core/base/hash.h"
#include "core/base/text.h"

namespace reprise::mlflow {
namespace {

constexpr const char* kAnyModelMark = "models";

std::string ModelsFolder() { return std::string(kHiddenFolder) + "/models"; }

// By a hash, which fits a tag's key and a filter whatever the name is.
std::string MarkOfName(const std::string& name) { return "model." + HashBytes(name).substr(0, 16); }

// An id is `m-RUN-RANDOM`.
struct Model {
  explicit Model(std::string model_id) : id(std::move(model_id)) {
    const std::vector<std::string> parts = absl::StrSplit(id, '-');
    if (parts.size() != 3 || !std::ranges::all_of(parts[2], absl::ascii_isxdigit)) throw Missing();
    run = std::to_string(ParseId("model's run", parts[1]));
  }

  std::string Folder() const { return ModelsFolder() + "/" + id; }
  std::string Document() const { return Folder() + ".json"; }
  Error Missing() const { return {Code::kNotFound, "no model has the id {}", Quoted(id)}; }

  Json Edit(Client& client, absl::FunctionRef<void(Json& info, Json& data)> edit) const {
    return EditDocument(client, run, Document(), [&](Json& model) {
      if (model.is_null() || model.contains("deleted")) throw Missing();
      edit(model["info"], model["data"]);
      model["info"]["last_updated_timestamp_ms"] = NowMs();
    });
  }

  std::string id;
  std::string run;
};

Model ModelOf(const Json& request) { return Model(RequiredText(request, "model_id")); }

void MergePairs(Json& object, const Json& request, const char* name) {
  TextMap pairs = Pairs(request, name);
  const TextMap earlier = Pairs(object, name);
  pairs.insert(earlier.begin(), earlier.end());
  object[name] = PairsJson(pairs);
}

// A model that comes from no run gets one of its own.
std::string RunForModel(Client& client, const Json& request, const std::string& name) {
  const std::string source = Text(request, "source_run_id");
  if (!source.empty()) return RunOf({{"run_id", source}});
  const Json created = CreateRun(
      client, {{"experiment_id", RequiredText(request, "experiment_id")}, {"run_name", name}});
  return std::to_string(client.End(RunOf(created["run"]["info"])).id());
}

// Keeps the last value of each metric on each data set.
void NoteMetric(Json& metrics, const Json& metric) {
  const auto series = [](const Json& point) {
    return std::tuple(Text(point, "key"), Text(point, "dataset_name"),
                      Text(point, "dataset_digest"));
  };
  const auto place = [](const Json& point) {
    return std::pair(Integer(point, "step").value_or(0), Integer(point, "timestamp"));
  };
  for (Json& kept : metrics) {
    if (series(kept) != series(metric)) continue;
    if (place(metric) >= place(kept)) kept = metric;
    return;
  }
  metrics.push_back(metric);
}

Entry EntryOf(Json model) {
  Entry entry;
  const Json& info = model["info"];
  for (const char* name : {"name", "model_id", "model_type", "source_run_id"})
    entry.fields[{.name = name}] = Member(info, name);
  entry.fields[{.name = "status"}] = absl::StripPrefix(Text(info, "status"), "LOGGED_MODEL_");
  for (const std::string event : {"creation", "last_updated"}) {
    for (const char* spelling : {"_time", "_timestamp"})
      entry.fields[{.name = event + spelling}] = Member(info, (event + "_timestamp_ms").c_str());
  }
  entry.AddPairs(Field::kTag, List(info, "tags"));
  entry.AddPairs(Field::kParameter, List(Member(model, "data"), "params"));
  entry.AddPairs(Field::kMetric, List(Member(model, "data"), "metrics"));
  entry.json = std::move(model);
  return entry;
}

void AddModelsOf(Client& client, const std::string& run, std::vector<Entry>& entries) {
  for (const v1::FileInfo& file : client.ListFiles(run, ModelsFolder(), /*recursive=*/false)) {
    if (file.folder()) continue;
    Json model = ReadDocument(client, run, file.path());
    if (!model.is_null() && !model.contains("deleted"))
      entries.push_back(EntryOf(std::move(model)));
  }
}

}  // namespace

// Before version 3, a run's models were a list in one tag.
Json LogModel(Client& client, const Json& request) {
  constexpr const char* kHistoryTag = "mlflow.log-model.history";
  const std::string run = RunOf(request);
  const TextMap tags = client.Get(run).keyed_tags();
  Json history = Json::array();
  if (tags.contains(kHistoryTag))
    history = List(ParseObject(R"({"all":)" + tags.at(kHistoryTag) + "}"), "all");
  const Json model = ParseObject(RequiredText(request, "model_json"));
  if (std::find(history.begin(), history.end(), model) == history.end()) history.push_back(model);
  return SetTag(client, {{"run_id", run}, {"key", kHistoryTag}, {"value", Dump(history)}});
}

Json CreateLoggedModel(Client& client, const Json& request) {
  const std::string name = Text(request, "name").empty() ? "model" : Text(request, "name");
  Json document = {{"data", {{"params", PairsJson(Pairs(request, "params"))}}}};
  Json& info = document["info"] = {{"experiment_id", RequiredText(request, "experiment_id")},
                                   {"name", name},
                                   {"model_type", Text(request, "model_type")},
                                   {"source_run_id", Text(request, "source_run_id")},
                                   {"status", "LOGGED_MODEL_PENDING"},
                                   {"creation_timestamp_ms", NowMs()},
                                   {"last_updated_timestamp_ms", NowMs()},
                                   {"tags", PairsJson(Pairs(request, "tags"))}};
  const Model model(fmt::format("m-{}-{:.12}", RunForModel(client, request, name), NewToken()));
  info["model_id"] = model.id;
  info["artifact_uri"] = ArtifactUri(model.run) + "/" + model.Folder();
  MarkRun(client, model.run, kAnyModelMark);
  MarkRun(client, model.run, MarkOfName(name));
  return {{"model", EditDocument(client, model.run, model.Document(),
                                 [&](Json& json) { json = document; })}};
}

Json GetLoggedModel(Client& client, const Json& request) {
  const Model model = ModelOf(request);
  const Json document = ReadDocument(client, model.run, model.Document());
  if (document.is_null() ||
      (document.contains("deleted") && Text(request, "allow_deleted") != "true"))
    throw model.Missing();
  return {{"model", document}};
}

Json FinalizeLoggedModel(Client& client, const Json& request) {
  const std::string status = RequiredText(request, "status");
  if (status != "LOGGED_MODEL_READY" && status != "LOGGED_MODEL_UPLOAD_FAILED")
    throw Invalid("a model ends as LOGGED_MODEL_READY or LOGGED_MODEL_UPLOAD_FAILED");
  return {{"model",
           ModelOf(request).Edit(client, [&](Json& info, Json&) { info["status"] = status; })}};
}

Json DeleteLoggedModel(Client& client, const Json& request) {
  const Model model = ModelOf(request);
  EditDocument(client, model.run, model.Document(), [&](Json& document) {
    if (document.is_null()) throw model.Missing();
    document["deleted"] = true;
  });
  return {};
}

Json SetLoggedModelTags(Client& client, const Json& request) {
  return {{"model", ModelOf(request).Edit(
                        client, [&](Json& info, Json&) { MergePairs(info, request, "tags"); })}};
}

Json DeleteLoggedModelTag(Client& client, const Json& request) {
  const std::string key = RequiredText(request, "tag_key");
  ModelOf(request).Edit(client, [&](Json& info, Json&) {
    TextMap tags = Pairs(info, "tags");
    if (tags.erase(key) == 0) throw Error(Code::kNotFound, "the model has no tag {}", Quoted(key));
    info["tags"] = PairsJson(tags);
  });
  return {};
}

Json LogLoggedModelParams(Client& client, const Json& request) {
  ModelOf(request).Edit(client, [&](Json&, Json& data) { MergePairs(data, request, "params"); });
  return {};
}

void LogModelMetrics(Client& client, std::span<const Json> metrics) {
  std::map<std::string, std::vector<const Json*>> by_model;
  for (const Json& metric : metrics) {
    if (const std::string id = Text(metric, "model_id"); !id.empty())
      by_model[id].push_back(&metric);
  }
  for (const auto& [id, its_metrics] : by_model) {
    Model(id).Edit(client, [&](Json&, Json& data) {
      for (const Json* metric : its_metrics) NoteMetric(data["metrics"], *metric);
    });
  }
}

Json SearchLoggedModels(Client& client, const Json& request) {
  const std::vector<Clause> filter = ParseClauses(Text(request, "filter"));
  std::vector<Ordering> order;
  bool by_dataset = !List(request, "datasets").empty();
  for (const Json& key : List(request, "order_by")) {
    order.push_back(ParseOrdering(RequiredText(key, "field_name")));
    order.back().descending = Member(key, "ascending") == false;
    by_dataset = by_dataset || !Text(key, "dataset_name").empty();
  }
  if (by_dataset) throw Invalid("Reprise does not search models by data set");
  order.push_back(ParseOrdering("creation_time DESC"));

  // Each listing of a run's folder asks for a model of that name, and mostly there is none.
  std::string mark = kAnyModelMark;
  for (const Clause& clause : filter) {
    if (clause.field == Field{.name = "name"} && clause.comparator == "=" &&
        clause.values[0].is_string())
      mark = MarkOfName(clause.values[0]);
  }
  v1::SearchRunsRequest search;
  search.set_filter(fmt::format("tags.{}{} != null", kHiddenTags, mark));
  search.set_deleted(false);
  for (const std::string& id : Texts(request, "experiment_ids"))
    search.add_experiment_ids(ParseId("experiment", id));
  if (search.experiment_ids().empty()) throw Invalid("`experiment_ids` is missing");
  std::vector<Entry> entries;
  do {
    const v1::SearchRunsResponse page = client.Search(search);
    for (const v1::FlatRun& flat : page.runs())
      AddModelsOf(client, std::to_string(flat.run().id()), entries);
    search.set_page_token(page.next_page_token());
  } while (!search.page_token().empty());
  return SearchEntries("models", std::move(entries), filter, order, request);
}

}  // namespace reprise::mlflow
