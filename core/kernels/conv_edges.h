#pragma once

// What happens to one image on its way into and out of a convolution's products.

#include <cstdint>

#include "core/kernels/convolution.h"

namespace reprise::kernels {

// Copies an image into the middle of one with rows of `row_floats`, whose border is zero already.
void Pad(const ConvShape& shape, const float* image, float* padded, int64_t row_floats);
void Unpad(const ConvShape& shape, const float* padded, int64_t row_floats, float* image);

// Pools, adds the bias and applies ReLU. Notes which value of each window won, or that none did.
void Pool(const ConvShape& shape, const float* convolved, int64_t row_floats, const float* bias,
          float* pooled, uint8_t* winners);
// Gives each winner its window's gradient, and adds to the bias's. Writes only inside windows.
void Unpool(const ConvShape& shape, const float* dpooled, const uint8_t* winners, float* dconvolved,
            int64_t row_floats, float* dbias);

}  // namespace reprise::kernels
