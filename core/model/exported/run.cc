#include <ATen/core/grad_mode.h>

#include "core/base/text.h"
#include "core/model/exported/graph.h"
#include "core/model/layers/operations.h"

namespace reprise::exported {
namespace {

c10::IValue ComputeSize(const Call& call, const torch::jit::Stack& stack) {
  const double value =
      call.size_function(stack[0].toScalar().toDouble(), stack[1].toScalar().toDouble());
  const c10::TypeKind kind = call.results.at(0).wanted;
  if (kind == c10::TypeKind::BoolType) return value != 0;
  if (kind == c10::TypeKind::IntType) return c10::Scalar(value).toLong();  // Checks its range.
  return value;
}

// Replaces the arguments on the stack by the results.
void Invoke(const Call& call, torch::jit::Stack& stack, Pass& pass) {
  if (!call.handle) {
    stack.assign(1, ComputeSize(call, stack));
    return;
  }
  const at::AutoGradMode mode(call.records_gradient && at::GradMode::is_enabled());
  at::Tensor result = call.shortcut ? call.shortcut(stack, pass) : at::Tensor();
  if (!result.defined()) return call.handle->callBoxed(stack);
  stack.clear();
  stack.emplace_back(std::move(result));
}

void StoreResults(const Call& call, torch::jit::Stack& stack, std::span<c10::IValue> slots) {
  for (size_t i = 0; i < call.results.size(); ++i) {
    const Operand& result = call.results[i];
    if (result.form == Operand::kSlot) slots[result.slot] = std::move(stack.at(i));
    for (size_t item = 0; item < result.items.size(); ++item) {
      slots[result.items[item].slot] = stack.at(i).toList().get(item);
    }
  }
}

}  // namespace

std::vector<at::Tensor> Graph::Run(std::span<const at::Tensor> arguments, Pass& pass) const {
  std::vector<c10::IValue> values;
  values.reserve(slots);
  for (const Parameter* tensor : tensors) values.emplace_back(tensor->value);
  values.insert(values.end(), arguments.begin(), arguments.end());
  values.resize(slots);
  for (const int slot : changed_tensors) {
    if (!pass.training) values[slot] = tensors[slot]->value.clone();
  }
  SeedAten(device, pass);

  torch::jit::Stack stack;
  for (const Call& call : calls) {
    try {
      stack.clear();
      for (const Operand& operand : call.operands) stack.push_back(operand.Evaluate(values));
      for (const auto& [position, value] : call.in_evaluation) {
        if (!pass.training) stack[position] = value;
      }
      Invoke(call, stack, pass);
      StoreResults(call, stack, values);
    } catch (const c10::Error& error) {
      throw Invalid("the exported model fails at {}: {}", Quoted(call.name),
                    error.what_without_backtrace());
    }
    for (const int slot : call.spent) values[slot] = {};
  }
  std::vector<at::Tensor> results;
  for (const Operand& output : outputs) {
    const c10::IValue value = output.Evaluate(values);
    if (value.isTensor()) results.push_back(value.toTensor());
  }
  return results;
}

}  // namespace reprise::exported
