#pragma once

// The file that `torch.export.save` writes: a zip of a graph in JSON and of raw tensors. Its
// pickles, such as the sample inputs, are never opened.

#include <ATen/core/Tensor.h>

#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "reprise/v1/snapshot.pb.h"

namespace reprise::exported {

struct Archive {
  v1::Program program;
  std::vector<at::Tensor> values;  // One for each of the program's tensors.
};

// Throws kInvalidArgument for a file that is damaged, hostile, or from another version.
Archive ReadArchive(std::string_view bytes);

// The type that an archive gives this number.
at::ScalarType TypeNumbered(int64_t number);

// The error for a program that has to be exported in another way. It says how.
Error Unfit(std::string_view cause);

}  // namespace reprise::exported
