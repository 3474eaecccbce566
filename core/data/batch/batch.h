#pragma once

#include <ATen/core/Tensor.h>

#include <memory>
#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/data/dataset.h"
#include "core/data/forest.h"

namespace reprise {

// A batch's values on their way through a model. Features are always the last dimension: vectors
// are [rows, width], sequences [rows, steps, width], images [rows, height, width, channels], and
// trees [leaves or nodes, width]. Tokens are integers without that dimension, and -1 is none.
struct Flow {
  at::Tensor values;
  // Each sequence's length, where they differ. What lies past it means nothing.
  std::vector<int64_t> lengths;
  std::shared_ptr<const Forest> forest;
  // If defined, `values` are still tokens, and stand for these rows.
  at::Tensor table;

  Flow With(at::Tensor other) const { return {std::move(other), lengths, forest}; }
};

// What one head should give for a batch: classes, or numbers. Negative or NaN where absent.
struct Target {
  at::Tensor values;  // On the CPU.
  int64_t present = 0;
};

struct Batch {
  std::vector<Flow> inputs;
  std::vector<Target> targets;
};

// The numbers in one value of an input of numbers or dates: its own, their flags and their bins.
int64_t NumbersWidth(const v1::Fitted& fitted);

// Gathers rows of a data set. Images are flipped and shifted if there is an `augmentation`.
Batch MakeBatch(const Dataset& data, const v1::ModelSpec& model, std::span<const int64_t> rows,
                Random* augmentation = nullptr);

}  // namespace reprise
