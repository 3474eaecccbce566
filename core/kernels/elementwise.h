#pragma once

#include <cstdint>

namespace reprise::kernels {

// The activations whose derivative follows from their result.
enum class Activation : uint8_t { kNone, kRelu, kTanh, kSigmoid };

// `in` and `out` may be the same.
void Activate(Activation activation, const float* in, float* out, int64_t count);
// Turns the gradient of the result `y` into the gradient of the argument.
void ActivateBackward(Activation activation, const float* y, const float* dy, float* dx,
                      int64_t count);

void Mish(const float* x, float* y, int64_t count);
void MishBackward(const float* x, const float* dy, float* dx, int64_t count);

// Zeroes a share of the values and scales up the rest. The same key drops the same places, so this
// is its own backward pass and no mask is kept.
void Dropout(const float* in, float* out, int64_t count, double rate, uint64_t key);

bool AllFinite(const float* values, int64_t count);

}  // namespace reprise::kernels
