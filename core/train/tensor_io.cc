#include "core/train/tensor_io.h"

#include <ATen/Functions.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/text.h"

namespace reprise {
namespace {

using TypeName = std::pair<std::string_view, at::ScalarType>;
constexpr std::array<TypeName, 10> kTypeNames{{{"F32", at::kFloat},
                                               {"I64", at::kLong},
                                               {"F64", at::kDouble},
                                               {"F16", at::kHalf},
                                               {"BF16", at::kBFloat16},
                                               {"I32", at::kInt},
                                               {"I16", at::kShort},
                                               {"I8", at::kChar},
                                               {"U8", at::kByte},
                                               {"BOOL", at::kBool}}};

at::ScalarType TypeOf(const TensorView& view) {
  const auto* type = std::ranges::find(kTypeNames, view.dtype, &TypeName::first);
  if (type == kTypeNames.end()) {
    throw Invalid("{} has the type {}, which cannot be loaded", Quoted(view.name), view.dtype);
  }
  return type->second;
}

}  // namespace

std::vector<TensorView> ViewsOf(NamedTensors& tensors) {
  std::vector<TensorView> views;
  for (auto& [name, tensor] : tensors) {
    tensor = tensor.detach().cpu().contiguous();
    const auto* type = std::ranges::find(kTypeNames, tensor.scalar_type(), &TypeName::second);
    if (type == kTypeNames.end())
      throw Invalid("{} has a type that cannot be stored", Quoted(name));
    views.push_back({name,
                     std::string(type->first),
                     tensor.sizes().vec(),
                     {static_cast<const char*>(tensor.const_data_ptr()), tensor.nbytes()}});
  }
  return views;
}

at::Tensor TensorFrom(const TensorView& view) {
  at::Tensor tensor = at::empty(view.shape, TypeOf(view));
  std::ranges::copy(view.bytes, static_cast<char*>(tensor.data_ptr()));
  return tensor;
}

void Assign(const at::Tensor& tensor, const TensorView& view) {
  if (tensor.sizes() != view.shape) {
    throw Invalid("{} has the shape {} in the model, but {} in the stored weights",
                  Quoted(view.name), tensor.sizes().vec(), view.shape);
  }
  if (tensor.is_cpu() && tensor.is_contiguous() && tensor.scalar_type() == TypeOf(view)) {
    std::ranges::copy(view.bytes, static_cast<char*>(tensor.data_ptr()));
  } else {
    tensor.detach().copy_(TensorFrom(view));
  }
}

void Load(Parameter& parameter, const TensorView& view) {
  Assign(parameter.value, view);
  parameter.initializer = nullptr;
}

ViewsByName ByName(std::span<const TensorView> views) {
  ViewsByName by_name;
  for (const TensorView& view : views) by_name.emplace(view.name, &view);
  return by_name;
}

std::vector<std::string> LoadWeights(Model& model, std::span<const TensorView> views) {
  const ViewsByName stored = ByName(views);
  std::vector<std::string> absent;
  for (Parameter& parameter : model.parameters()) {
    if (stored.contains(parameter.name)) {
      Load(parameter, *stored.at(parameter.name));
    } else {
      absent.push_back(parameter.name);
    }
  }
  return absent;
}

Model TrainedModel(const v1::ModelSpec& spec, const SnapshotContents& snapshot,
                   const v1::Preprocessing& preprocessing, at::Device device) {
  Model model(spec, preprocessing, device, {});
  const std::vector<std::string> absent = LoadWeights(model, snapshot.model);
  if (!absent.empty()) throw Error(Code::kDataLoss, "the snapshot lacks {}", absent[0]);
  return model;
}

}  // namespace reprise
