#pragma once

#include <cstdint>
#include <span>

namespace reprise::kernels {

struct ImageSource {
  const uint8_t* pixels;
  bool flip = false;
  int64_t down = 0;
  int64_t right = 0;
};

// Writes each image as floats, standardised by its channels' `mean` and `scale`. What a shift
// uncovers is black.
void GatherImages(std::span<const ImageSource> sources, int64_t height, int64_t width,
                  std::span<const float> mean, std::span<const float> scale, float* out);

}  // namespace reprise::kernels
