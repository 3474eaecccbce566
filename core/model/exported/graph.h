#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/model/exported/operand.h"
#include "core/model/exported/operators.h"
#include "core/model/exported/shortcuts.h"
#include "reprise/v1/snapshot.pb.h"

namespace reprise::exported {

// An argument of the model's `forward`.
struct GraphInput {
  std::string name;
  at::ScalarType type;
  std::vector<int64_t> sizes;  // 0 where dynamic, as the batch always is.
};

// One call, with all that can be known of it before a pass.
struct Call {
  std::string name;  // For messages.
  std::optional<c10::OperatorHandle> handle;
  SizeFunction size_function = nullptr;  // Where there is no handle.
  Shortcut shortcut;
  std::vector<Operand> operands;
  // The arguments that differ in evaluation, by position.
  std::vector<std::pair<size_t, c10::IValue>> in_evaluation;
  // Where its results go: a slot, a list of them, or nowhere.
  std::vector<Operand> results;
  bool records_gradient = true;
  // The slots that nothing reads after this call, so that their memory can be used again.
  std::vector<int> spent;
};

// A program as a list of calls between numbered slots. The first slots are the program's tensors,
// and the next its inputs.
struct Graph {
  // `tensors` are the parameters that hold the program's. Throws kInvalidArgument.
  static Graph Compile(const v1::Program& program, std::vector<Parameter*> tensors,
                       at::Device device);

  // Evaluation changes no buffer. Throws kInvalidArgument, naming the call that fails.
  std::vector<at::Tensor> Run(std::span<const at::Tensor> arguments, Pass& pass) const;

  at::Device device = at::kCPU;
  std::vector<Parameter*> tensors;
  std::vector<int> changed_tensors;  // Those that some call changes in place.
  std::vector<GraphInput> inputs;
  std::vector<Call> calls;
  std::vector<Operand> outputs;
  int slots = 0;
};

}  // namespace reprise::exported
