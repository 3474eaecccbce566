#include <algorithm>
#include <cmath>

#include "core/data/images/image.h"

namespace reprise {
namespace {

// Takes the middle dimension of [outer, from, inner] to the size `to`.
std::vector<uint8_t> Resample(const std::vector<uint8_t>& in, int64_t outer, int64_t from,
                              int64_t to, int64_t inner) {
  std::vector<uint8_t> out(outer * to * inner);
  const double scale = static_cast<double>(from) / static_cast<double>(to);
  const double reach = std::max(1.0, scale);
  std::vector<float> weights;
  for (int64_t place = 0; place < to; ++place) {
    const double centre = (static_cast<double>(place) + 0.5) * scale - 0.5;
    const auto first = static_cast<int64_t>(std::max(0.0, std::ceil(centre - reach)));
    weights.clear();
    float total = 0;
    for (int64_t i = first; i < from && static_cast<double>(i) < centre + reach; ++i) {
      total += weights.emplace_back(1 - std::abs(static_cast<double>(i) - centre) / reach);
    }
    for (int64_t o = 0; o < outer; ++o) {
      for (int64_t c = 0; c < inner; ++c) {
        const uint8_t* source = &in[(o * from + first) * inner + c];
        float sum = 0;
        for (int64_t i = 0; i < std::ssize(weights); ++i) sum += weights[i] * source[i * inner];
        out[(o * to + place) * inner + c] = static_cast<uint8_t>(std::lround(sum / total));
      }
    }
  }
  return out;
}

}  // namespace

Image Resized(Image image, int64_t height, int64_t width) {
  if (image.height == height && image.width == width) return image;
  const auto narrowed = Resample(image.pixels, image.height, image.width, width, image.channels);
  return {height, width, image.channels,
          Resample(narrowed, 1, image.height, height, width * image.channels)};
}

}  // namespace reprise
