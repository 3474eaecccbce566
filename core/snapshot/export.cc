#include "core/snapshot/export.h"

#include <google/protobuf/json/json.h>

#include "core/base/error.h"
#include "core/snapshot/contents.h"
#include "core/spec/print.h"

namespace reprise {
namespace {

constexpr const char* kPreprocessingKey = "reprise.preprocessing";

}  // namespace

std::string ExportWeights(std::string_view snapshot, const v1::JobSpec& spec) {
  const SnapshotContents contents = ParseSnapshot(snapshot);
  std::string preprocessing;
  const absl::Status status = google::protobuf::json::MessageToJsonString(
      contents.preprocessing, &preprocessing,
      {.preserve_proto_field_names = true, .unquote_int64_if_possible = true});
  if (!status.ok()) throw Error(Code::kDataLoss, "damaged preprocessing: {}", status.message());
  return WriteSafetensors(contents.model,
                          {{"format", "pt"},
                           {"reprise.step", std::to_string(contents.progress.step())},
                           {"reprise.spec", SpecToJson(spec).dump()},
                           {kPreprocessingKey, preprocessing}});
}

SnapshotContents ImportWeights(std::string_view file) {
  Safetensors parsed = ParseSafetensors(file);
  SnapshotContents contents{.model = std::move(parsed.tensors)};
  const auto entry = parsed.metadata.find(kPreprocessingKey);
  if (entry != parsed.metadata.end() &&
      !google::protobuf::json::JsonStringToMessage(entry->second, &contents.preprocessing).ok()) {
    throw Error(Code::kDataLoss, "its {} is damaged", kPreprocessingKey);
  }
  return contents;
}

}  // namespace reprise
