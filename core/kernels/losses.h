#pragma once

#include <cstdint>

#include "core/kernels/matrix.h"

namespace reprise::kernels {

// Each returns the sum of the losses of the targets that are present and, unless `gradient` is
// null, writes there the sum's gradient times `scale`.

// Softmax cross-entropy. A negative class is absent.
double CrossEntropy(Matrix logits, const int64_t* classes, float scale, float* gradient);

// Squared error. NaN is absent.
double Squares(const float* values, const float* targets, int64_t count, float scale,
               float* gradient);

// The first of the largest.
int64_t ArgMax(const float* values, int64_t count);

}  // namespace reprise::kernels
