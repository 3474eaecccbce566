#pragma once

// What a program may call.

#include <ATen/core/dispatch/Dispatcher.h>

#include <string>

namespace reprise::exported {

// The operator of a target such as `torch.ops.aten.add.Tensor`. Throws kInvalidArgument, naming it,
// unless it is one of those that compute on tensors and do nothing else.
c10::OperatorHandle FindOperator(const std::string& target);

// Python's arithmetic on sizes, which a double holds exactly. Null for any other target.
using SizeFunction = double (*)(double, double);
SizeFunction FindSizeFunction(const std::string& target);

// Whether a target only records what was true at export.
bool IsAnnotation(const std::string& target);

}  // namespace reprise::exported
