#include "core/snapshot/export.h"

#include <google/protobuf/json/json.h>

#include <algorithm>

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

// Whether there are as many figures and words as the kind and the shape call for. Preprocessing
// takes that on trust, and a file's may have been edited.
bool IsWhole(const v1::Fitted& fitted) {
  const std::string& kind = fitted.kind();
  double width = 1;
  for (const int64_t extent : fitted.shape()) width *= static_cast<double>(extent);
  const double numbers = kind == "number" || kind == "date" ? width : 0;
  double scaled = kind == "regression" || kind == "binary" ? width : numbers;
  if (kind == "image" && !fitted.shape().empty())
    scaled = static_cast<double>(*fitted.shape().rbegin());
  const bool has_words = kind == "category" || kind == "text" || kind == "classification";
  int64_t tokens = 0;
  for (const v1::Vocabulary& vocabulary : fitted.vocabularies())
    tokens += 1 + vocabulary.words_size();
  const auto is_number = [&](int64_t place) {
    return place >= 0 && static_cast<double>(place) < numbers;
  };
  const auto has_edges = [](const v1::Bins& bins) { return !bins.edges().empty(); };
  return width >= 1 && fitted.mean_size() == scaled && fitted.scale_size() == scaled &&
         std::ranges::all_of(fitted.flagged(), is_number) && fitted.bins_size() <= numbers &&
         std::ranges::all_of(fitted.bins(), has_edges) &&
         fitted.vocabularies_size() == (has_words ? width : 0) &&
         (kind == "classification" || fitted.tokens() >= tokens);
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
  if (entry == parsed.metadata.end()) return contents;
  v1::Preprocessing& fitted = contents.preprocessing;
  if (!google::protobuf::json::JsonStringToMessage(entry->second, &fitted).ok() ||
      !std::ranges::all_of(fitted.inputs(), IsWhole) ||
      !std::ranges::all_of(fitted.heads(), IsWhole)) {
    throw Error(Code::kDataLoss, "its {} is damaged", kPreprocessingKey);
  }
  return contents;
}

}  // namespace reprise
