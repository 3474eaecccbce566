#include "core/snapshot/export.h"

#include <google/protobuf/json/json.h>

#include "core/base/error.h"
#include "core/snapshot/contents.h"
#include "core/spec/print.h"

namespace reprise {
namespace {

constexpr const char* kPreprocessingKey = "reprise.preprocessing";

// As `state_dict` has them: a tied weight under each of its names, and no constants.
std::vector<TensorView> StateDict(const v1::Program& program, std::span<const TensorView> stored) {
  std::map<std::string_view, const TensorView*> by_name;
  for (const TensorView& view : stored) by_name[view.name] = &view;
  std::vector<TensorView> tensors;
  for (const v1::ProgramTensor& tensor : program.tensors()) {
    if (!tensor.in_state_dict()) continue;
    for (const std::string& name : tensor.names()) {
      tensors.emplace_back(*by_name.at(tensor.names(0))).name = name;
    }
  }
  return tensors;
}

}  // namespace

std::string ExportWeights(std::string_view snapshot, const v1::JobSpec& spec) {
  SnapshotContents contents = ParseSnapshot(snapshot);
  if (contents.preprocessing.has_program()) {
    contents.model = StateDict(contents.preprocessing.program(), contents.model);
    contents.preprocessing.clear_program();
  }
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
