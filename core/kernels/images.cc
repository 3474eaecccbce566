#include "core/kernels/images.h"

#include <vector>

#include "core/kernels/cpu.h"

namespace reprise::kernels {
namespace {

void Move(const ImageSource& source, int64_t height, int64_t width, int64_t channels,
          uint8_t* out) {
  std::fill_n(out, height * width * channels, 0);
  const int64_t first = std::max<int64_t>(0, source.right);
  const int64_t last = width + std::min<int64_t>(0, source.right);
  for (int64_t y = std::max<int64_t>(0, source.down); y < std::min(height, height + source.down);
       ++y) {
    const uint8_t* from = source.pixels + (y - source.down) * width * channels;
    for (int64_t c = 0; c < channels; ++c) {
      for (int64_t x = first; x < last; ++x) {
        const int64_t column = source.flip ? width - 1 - (x - source.right) : x - source.right;
        out[(y * width + x) * channels + c] = from[column * channels + c];
      }
    }
  }
}

}  // namespace

void GatherImages(std::span<const ImageSource> sources, int64_t height, int64_t width,
                  std::span<const float> mean, std::span<const float> scale, float* out) {
  const int64_t channels = std::ssize(mean);
  const int64_t size = height * width * channels;
  // The channels' figures, repeated over a stretch of pixels that is a whole number of vectors.
  const int64_t stretch = 128 * channels;
  std::vector<float> factors(stretch);
  std::vector<float> offsets(stretch);
  for (int64_t c = 0; c < channels; ++c) {
    for (int64_t i = c; i < stretch; i += channels) {
      factors[i] = 1 / scale[c];
      offsets[i] = -mean[c] / scale[c];
    }
  }
  ParallelFor(std::ssize(sources), size,
              [=, factor = factors.data(), offset = offsets.data()](int64_t begin, int64_t end) {
                const Buffer<uint8_t> moved(size);
                for (int64_t image = begin; image < end; ++image) {
                  if (image + 2 < end)
                    Prefetch(sources[image + 2].pixels, std::min<int64_t>(size, 1024));
                  const ImageSource& source = sources[image];
                  const bool moves = source.flip || source.down != 0 || source.right != 0;
                  if (moves) Move(source, height, width, channels, moved.get());
                  for (int64_t start = 0; start < size; start += stretch) {
                    ForEachLane(std::min(stretch, size - start),
                                [=, in = (moves ? moved.get() : source.pixels) + start,
                                 to = out + image * size + start](int64_t i) {
                                  to[i] = static_cast<float>(in[i]) * factor[i] + offset[i];
                                });
                  }
                }
              });
}

}  // namespace reprise::kernels
