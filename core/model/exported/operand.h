#pragma once

#include <ATen/core/ivalue.h>

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

namespace reprise::exported {

// The slot in which each of a graph's named values lies during a pass.
using Scope = std::map<std::string, int>;

// One argument of a call.
struct Operand {
  enum Form : uint8_t { kConstant, kSlot, kIntegers, kTensors, kOptionalTensors };

  // `wanted` is the type that the operator takes, if it is known.
  static Operand Parse(const nlohmann::json& json, const c10::Type* wanted, const Scope& scope,
                       at::Device device);

  c10::IValue Evaluate(std::span<const c10::IValue> slots) const;

  template <class Visit>
  void ForEachSlot(Visit visit) const {
    if (form == kSlot) visit(slot);
    for (const Operand& item : items) item.ForEachSlot(visit);
  }

  Form form = kConstant;
  c10::IValue constant;
  int slot = -1;
  std::vector<Operand> items;  // Of a list.
  // Python lets a plain number stand for a tensor or a float.
  c10::TypeKind wanted = c10::TypeKind::AnyType;
};

}  // namespace reprise::exported
