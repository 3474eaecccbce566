#pragma once

// The operators that run through our own kernels, or differ from ATen's in some case.

#include <ATen/core/stack.h>

#include <functional>
#include <span>
#include <string_view>

#include "core/model/layer.h"
#include "core/model/parameter.h"

namespace reprise::exported {

// Takes a call's arguments. Returns the result, or an undefined tensor to leave the call, with the
// arguments as they then are, to ATen.
using Shortcut = std::function<at::Tensor(torch::jit::Stack& arguments, Pass& pass)>;

// What is known of a call before any pass.
struct CallSite {
  std::string_view name;  // Such as `aten::linear`.
  // For each argument, the parameter that it is, or null.
  std::span<Parameter* const> parameters;
  // Whether the first argument is later changed in place, which only ATen's backward pass notices.
  bool input_changes;
  // Whether sizes other than the batch's differ from pass to pass.
  bool ragged;
};

// Null for most calls.
Shortcut FindShortcut(const CallSite& call);

}  // namespace reprise::exported
