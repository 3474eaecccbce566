#include "core/model/exported/operand.h"

#include <ATen/ScalarOps.h>
#include <ATen/core/jit_type.h>

#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/model/exported/archive.h"

namespace reprise::exported {
namespace {

using Json = nlohmann::json;
using Kind = c10::TypeKind;

// JSON has no infinities, so the archive spells them out.
double FloatOf(const Json& value) {
  return value.is_string() ? std::strtod(value.get<std::string>().c_str(), nullptr)
                           : value.get<double>();
}

const c10::Type* WithoutOptional(const c10::Type* type) {
  return type != nullptr && type->kind() == Kind::OptionalType ? type->containedType(0).get()
                                                               : type;
}

c10::IValue ConstantOf(const std::string& tag, const Json& value, at::Device device) {
  if (tag == "as_none") return {};
  if (tag == "as_int") return value.get<int64_t>();
  if (tag == "as_float") return FloatOf(value);
  if (tag == "as_bool") return value.get<bool>();
  if (tag == "as_string") return value.get<std::string>();
  if (tag == "as_ints") return value.get<std::vector<int64_t>>();
  if (tag == "as_scalar_type") return TypeNumbered(value);
  if (tag == "as_device") return device;  // Wherever it was exported, it runs where the run does.
  constexpr int kStrided = 7;
  if (tag == "as_layout" && value == kStrided) return at::kStrided;
  if (tag == "as_floats") {
    c10::List<double> list;
    for (const Json& item : value) list.push_back(FloatOf(item));
    return list;
  }
  constexpr std::array kFormats{at::MemoryFormat::Contiguous, at::MemoryFormat::ChannelsLast,
                                at::MemoryFormat::ChannelsLast3d, at::MemoryFormat::Preserve};
  if (tag == "as_memory_format") return kFormats.at(value.get<size_t>() - 1);
  throw Unfit(fmt::format("it passes an argument {}, which cannot be read", Quoted(tag)));
}

c10::IValue Coerced(const c10::IValue& value, Kind wanted) {
  if (value.isTensor() || !value.isScalar()) return value;
  if (wanted == Kind::TensorType) return at::native::wrapped_scalar_tensor(value.toScalar());
  if (wanted == Kind::FloatType) return value.toScalar().toDouble();
  if (wanted == Kind::ListType) return std::vector{value.toInt()};
  return value;
}

}  // namespace

Operand Operand::Parse(const Json& json, const c10::Type* wanted, const Scope& scope,
                       at::Device device) {
  wanted = WithoutOptional(wanted);
  const Kind kind = wanted != nullptr ? wanted->kind() : Kind::AnyType;
  const Json& value = json.begin().value();
  const std::string& tag = json.begin().key();
  if (tag == "name" || tag == "as_name") {
    return {.form = kSlot, .slot = scope.at(value), .wanted = kind};
  }
  if (tag == "as_tensor" || tag == "as_optional_tensor" || tag == "as_sym_int" ||
      tag == "as_sym_float" || tag == "as_sym_bool") {
    return Parse(value, wanted, scope, device);
  }
  if (tag != "as_tensors" && tag != "as_optional_tensors" && tag != "as_sym_ints") {
    return {.constant = Coerced(ConstantOf(tag, value, device), kind)};
  }
  Operand list{.form = tag == "as_sym_ints" ? kIntegers : kTensors};
  if (list.form == kTensors && kind == Kind::ListType &&
      wanted->containedType(0)->kind() == Kind::OptionalType) {
    list.form = kOptionalTensors;
  }
  for (const Json& item : value) list.items.push_back(Parse(item, nullptr, scope, device));
  return list;
}

c10::IValue Operand::Evaluate(std::span<const c10::IValue> slots) const {
  const auto gather = [&]<class Item>(c10::List<Item> list) -> c10::IValue {
    list.reserve(items.size());
    for (const Operand& item : items) list.push_back(item.Evaluate(slots).template to<Item>());
    return list;
  };
  switch (form) {
    case kSlot:
      return Coerced(slots[slot], wanted);
    case kIntegers:
      return gather(c10::List<int64_t>());
    case kTensors:
      return gather(c10::List<at::Tensor>());
    case kOptionalTensors:
      return gather(c10::List<std::optional<at::Tensor>>());
    default:
      return constant;
  }
}

}  // namespace reprise::exported
