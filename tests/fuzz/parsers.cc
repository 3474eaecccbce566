// libFuzzer's way into each parser that is our own; see scripts/fuzz. A parser passes if any input
// ends in a result or an Error, with no other exception and nothing that the sanitizers notice.

#include <absl/strings/str_split.h>
#include <caffe2/serialize/inline_container.h>

#include <map>

#include "client/gateway/mlflow/filter.h"
#include "core/model/exported/archive.h"
#include "core/model/exported/graph.h"
#include "core/spec/resolve.h"
#include "server/query/filter.h"
#include "server/sweeps/dimension.h"
#include "tests/core/data/reading.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

void Overrides(std::string_view input) {
  const std::vector<std::string> lines = absl::StrSplit(input, '\n');
  Resolve(ParseSpec(kSpiralsSpec, lines), 2);
}

void SweepValues(std::string_view input) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(input, absl::MaxSplits('=', 1));
  v1::SweepParameter parameter;
  parameter.set_key(parts.first);
  parameter.set_values(parts.second);
  Dimension(parameter, ParseSpec(kSpiralsSpec, {}), "/").Draw(Random(0, ""));
}

void MlflowFilter(std::string_view input) {
  for (const mlflow::Clause& clause : mlflow::ParseClauses(input)) {
    for (const mlflow::Json& value : mlflow::Json::array({1, "a", nullptr})) clause.Holds(value);
  }
}

void Idx(std::string_view input) {
  static const test::Scratch folder;
  const size_t parting = std::min<size_t>(input.size(), 10);
  folder.Write("labels-idx1", input.substr(0, parting));
  v1::DataSpec data;
  data.add_train(folder.Write("images-idx3", input.substr(parting)));
  const v1::ImageInput image;
  ReadTable(data, {{{"image"}, CellType::kNumber, 0, &image}, {{"label"}, CellType::kText}},
            [](std::string_view) {});
}

void Program(std::string_view input) {
  const exported::Archive archive = exported::ReadArchive(input);
  std::vector<Parameter> parameters(archive.values.size());
  std::vector<Parameter*> tensors;
  for (const at::Tensor& value : archive.values) {
    // A view past the end of its bytes shows only when it is read.
    parameters[tensors.size()].value = value.clone();
    tensors.push_back(&parameters[tensors.size()]);
  }
  exported::Graph::Compile(archive.program, tensors, at::kCPU);
}

// Few changes to a zip leave it one, so this puts names and contents into a sound one.
void ProgramParts(std::string_view input) {
  const std::map<std::string, std::string> parts = absl::StrSplit(input, "\n--\n");
  std::string zip;
  try {
    caffe2::serialize::PyTorchStreamWriter writer([&](const void* data, size_t size) {
      data != nullptr ? zip.append(static_cast<const char*>(data), size) : zip.append(size, '\0');
      return size;
    });
    for (const auto& [name, bytes] : parts) writer.writeRecord(name, bytes.data(), bytes.size());
    writer.writeEndOfFile();
  } catch (const c10::Error&) {
    return;
  }
  Program(zip);
}

auto File(const char* name, const std::vector<Field>& fields,
          const std::vector<std::string>& overrides = {}) {
  return [=](std::string_view input) { test::Read(name, input, fields, overrides); };
}

const std::function<void(std::string_view)>& Chosen() {
  const std::vector<Field> columns = {{{"column1"}, CellType::kNumber},
                                      {{"column2"}, CellType::kText}};
  static const std::map<std::string, std::function<void(std::string_view)>> kParsers = {
      {"filter", ParseFilter},
      {"mlflow-filter", MlflowFilter},
      {"spec", [](std::string_view input) { Resolve(ParseSpec(std::string(input), {}), 2); }},
      {"overrides", Overrides},
      {"sweep", SweepValues},
      {"jsonl", File("a.jsonl", columns)},
      {"csv", File("a.csv", columns)},
      {"trees", File("a.txt", {{{"tree"}, CellType::kText}, {{"label"}, CellType::kText}},
                     {"data.format=trees"})},
      {"idx", Idx},
      {"npy", File("a.npy", columns)},
      {"safetensors", File("a.safetensors", columns)},
      {"pt2", Program},
      {"pt2-parts", ProgramParts}};
  return kParsers.at(std::getenv("REPRISE_PARSER"));
}

}  // namespace
}  // namespace reprise

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const auto& parse = reprise::Chosen();
  try {
    parse({data, size});
  } catch (const reprise::Error&) {
    return 0;
  }
  return 0;
}
