#include "core/model/exported/archive.h"

#include <ATen/Functions.h>
#include <caffe2/serialize/inline_container.h>

#include <map>

#include "core/base/json.h"
#include "core/base/memory.h"
#include "core/base/text.h"

namespace reprise::exported {
namespace {

using Json = nlohmann::json;

constexpr int kSchemaVersion = 8;
constexpr size_t kMaxJsonBytes = 128 << 20;
constexpr size_t kMaxTensors = 100'000;

// LibTorch's own adapter trusts the offsets that a zip gives it.
class BoundedBytes : public caffe2::serialize::ReadAdapterInterface {
 public:
  explicit BoundedBytes(std::string_view bytes) : bytes_(bytes) {}
  size_t size() const override { return bytes_.size(); }
  size_t read(uint64_t position, void* out, size_t count, const char* /*what*/) const override {
    return position > size() ? 0 : bytes_.copy(static_cast<char*>(out), count, position);
  }

 private:
  std::string_view bytes_;
};

std::vector<int64_t> FixedSizes(const Json& sizes) {
  std::vector<int64_t> values;
  for (const Json& size : sizes) values.push_back(size.at("as_int"));
  return values;
}

// The metadata holds stack traces, with the paths of the machine that exported the model.
void DropMetadata(Json& json) {
  if (json.is_object()) json.erase("metadata");
  if (!json.is_structured()) return;
  for (Json& item : json) DropMetadata(item);
}

class ArchiveReader {
 public:
  explicit ArchiveReader(std::string_view bytes)
      : zip_(std::make_shared<BoundedBytes>(bytes)), file_size_(bytes.size()) {}

  Archive Read() {
    if (!zip_.hasRecord("models/model.json")) {
      throw Unfit(
          "it is not from torch.export.save, and what torch.save writes is never unpickled");
    }
    Json model = ReadJson("models/model.json");
    const int version = model.at("schema_version").at("major");
    if (version != kSchemaVersion || !zip_.hasRecord(kWeights)) {
      throw Unfit(fmt::format(
          "it has schema version {}, from PyTorch {}, but only version {} from PyTorch 2.9 or "
          "later can be read",
          version, Quoted(model.value("torch_version", "?")), kSchemaVersion));
    }
    weights_ = ReadJson(kWeights);
    constants_ = ReadJson("data/constants/model_constants_config.json");

    Json& module = model.at("graph_module");
    Json& graph = module.at("graph");
    Json inputs = Json::array();
    for (const Json& entry : module.at("signature").at("input_specs")) {
      if (entry.contains("user_input")) {
        const std::string name = entry.at("user_input").at("arg").at("as_tensor").at("name");
        inputs.push_back(graph.at("tensor_values").at(name));
        inputs.back()["name"] = name;
      } else if (!entry.contains("constant_input")) {
        AddTensor(entry.begin().key(), entry.front());
      }
    }
    for (const Json& entry : module.at("signature").at("output_specs")) {
      if (!entry.contains("user_output")) throw Unfit("it has been through run_decompositions");
    }
    archive_.program.set_graph(Json{{"inputs", std::move(inputs)},
                                    {"nodes", std::move(graph.at("nodes"))},
                                    {"outputs", std::move(graph.at("outputs"))}}
                                   .dump());
    return std::move(archive_);
  }

 private:
  static constexpr const char* kWeights = "data/weights/model_weights_config.json";

  at::Tensor ReadBytes(const std::string& name, size_t limit) {
    const size_t size = zip_.getRecordSize(name);
    if (size > limit)
      throw Invalid("its {} has {} bytes; the limit is {}", Quoted(name), size, limit);
    at::Tensor bytes = at::empty({static_cast<int64_t>(size)}, at::kByte);
    if (size > 0) zip_.getRecord(name, bytes.data_ptr(), size);
    return bytes;
  }

  Json ReadJson(const std::string& name) {
    const at::Tensor bytes = ReadBytes(name, kMaxJsonBytes);
    Json json =
        ParseShallowJson({static_cast<const char*>(bytes.const_data_ptr()), bytes.nbytes()});
    DropMetadata(json);
    return json;
  }

  at::Tensor ReadTensor(const std::string& record, const Json& meta) {
    const std::vector<int64_t> sizes = FixedSizes(meta.at("sizes"));
    const at::ScalarType type = TypeNumbered(meta.at("dtype"));
    auto bytes = static_cast<double>(at::elementSize(type));
    for (const int64_t size : sizes) bytes *= std::abs(static_cast<double>(size));
    // With the model's own copy, its gradients and a snapshot.
    CheckFitsInMemory(4 * (bytes_ += bytes), "the exported model");
    if (bytes == 0) return at::empty(sizes, type);
    // PyTorch stores its tensors as they are, so none can be larger than the file.
    at::Tensor& stored = records_[record];
    if (!stored.defined()) stored = ReadBytes(record, file_size_);
    return stored.view(type).as_strided(sizes, FixedSizes(meta.at("strides")),
                                        meta.at("storage_offset").at("as_int").get<int64_t>());
  }

  void AddTensor(const std::string& kind, const Json& entry) {
    if (kind != "parameter" && kind != "buffer" && kind != "tensor_constant") {
      throw Unfit(fmt::format("it takes a {}, which is no tensor", Quoted(kind)));
    }
    const std::string name = entry.at(kind + "_name");
    const bool in_state_dict = kind == "parameter" || entry.value("persistent", false);
    const Json& stored = (in_state_dict ? weights_ : constants_).at("config").at(name);
    if (stored.at("use_pickle")) {
      throw Unfit(
          fmt::format("{} is a pickle, and nothing is unpickled; use plain tensors", Quoted(name)));
    }
    const Json& meta = stored.at("tensor_meta");
    const std::string record = (in_state_dict ? "data/weights/" : "data/constants/") +
                               stored.at("path_name").get<std::string>();

    // Tied weights are one view of one record.
    const auto [place, added] = places_.try_emplace(record + meta.dump(), archive_.values.size());
    if (added) {
      if (places_.size() > kMaxTensors) throw Invalid("it has over {} tensors", kMaxTensors);
      const at::Tensor& value = archive_.values.emplace_back(ReadTensor(record, meta));
      v1::ProgramTensor& tensor = *archive_.program.add_tensors();
      tensor.mutable_shape()->Assign(value.sizes().begin(), value.sizes().end());
      tensor.set_type(meta.at("dtype"));
      tensor.set_trainable(kind == "parameter" && meta.at("requires_grad"));
      tensor.set_in_state_dict(in_state_dict);
      if (tensor.trainable() && value.scalar_type() != at::kFloat) {
        throw Unfit(fmt::format("{} is not float32; export model.float()", Quoted(name)));
      }
    }
    v1::ProgramTensor& tensor = *archive_.program.mutable_tensors(static_cast<int>(place->second));
    tensor.add_names(name);
    tensor.add_values(entry.at("arg").at("name").get<std::string>());
  }

  caffe2::serialize::PyTorchStreamReader zip_;
  size_t file_size_;
  Json weights_;
  Json constants_;
  std::map<std::string, at::Tensor> records_;
  std::map<std::string, size_t> places_;
  double bytes_ = 0;
  Archive archive_;
};

}  // namespace

Error Unfit(std::string_view cause) {
  return Invalid(
      "{}. Export the model in training mode, with a dynamic batch size and an example of two or "
      "more rows:\n"
      "  program = torch.export.export(model.train(), (example,), dynamic_shapes=[{{0: "
      "torch.export.Dim.DYNAMIC}}])\n"
      "  torch.export.save(program, \"net.pt2\")",
      cause);
}

at::ScalarType TypeNumbered(int64_t number) {
  static const std::map<int64_t, at::ScalarType> kTypes{
      {1, at::kByte}, {2, at::kChar},  {3, at::kShort},  {4, at::kInt},   {5, at::kLong},
      {6, at::kHalf}, {7, at::kFloat}, {8, at::kDouble}, {12, at::kBool}, {13, at::kBFloat16}};
  const auto type = kTypes.find(number);
  if (type == kTypes.end())
    throw Invalid("it has a complex, quantised or unknown type ({})", number);
  return type->second;
}

Archive ReadArchive(std::string_view bytes) try {
  if (!bytes.starts_with("PK")) throw Unfit("it is not from torch.export.save");
  return ArchiveReader(bytes).Read();
} catch (const c10::Error& error) {
  throw Invalid("it is damaged: {}", error.what_without_backtrace());
} catch (const Json::exception& error) {
  throw Invalid("it is damaged: {}", Quoted(error.what()));
}

}  // namespace reprise::exported
