// The data sets and models that a run has used or made.

#include <algorithm>

#include "client/gateway/mlflow/calls.h"
#include "client/gateway/mlflow/documents.h"
#include "client/gateway/mlflow/terms.h"

namespace reprise::mlflow {
namespace {

constexpr const char* kLinksMark = "links";

std::string LinksPath() { return std::string(kHiddenFolder) + "/links.json"; }

std::string IdentityOf(const Json& link) {
  if (!link.contains("dataset")) return RequiredText(link, "model_id");
  return Dump({RequiredText(link["dataset"], "name"), RequiredText(link["dataset"], "digest")});
}

void Link(Client& client, const Json& request, const char* from, const char* side, const char* to) {
  const Json::array_t& added = List(request, from);
  if (added.empty()) return;
  const std::string run = RunOf(request);
  EditDocument(client, run, LinksPath(), [&](Json& document) {
    Json& links = document[side][to];
    for (const Json& link : added) {
      const std::string identity = IdentityOf(link);
      if (std::none_of(links.begin(), links.end(),
                       [&](const Json& other) { return IdentityOf(other) == identity; })) {
        links.push_back(link);
      }
    }
  });
  MarkRun(client, run, kLinksMark);
}

}  // namespace

Json LogInputs(Client& client, const Json& request) {
  Link(client, request, "datasets", "inputs", "dataset_inputs");
  Link(client, request, "models", "inputs", "model_inputs");
  return {};
}

Json LogOutputs(Client& client, const Json& request) {
  Link(client, request, "models", "outputs", "model_outputs");
  return {};
}

void AddLinks(Client& client, const v1::Run& run, Json& json) {
  if (!run.keyed_tags().contains(std::string(kHiddenTags) + kLinksMark)) return;
  const Json links = ReadDocument(client, std::to_string(run.id()), LinksPath());
  for (const char* side : {"inputs", "outputs"}) {
    if (links.contains(side)) json[side] = links[side];
  }
}

}  // namespace reprise::mlflow
