#include "core/kernels/conv_edges.h"

#include <cmath>

#include "core/kernels/cpu.h"

namespace reprise::kernels {
namespace {

constexpr int32_t kNoWinner = kMaxPoolWindow;

int64_t Margin(const ConvShape& shape, int64_t row_floats) {
  return shape.height.padding / 2 * row_floats + shape.width.padding / 2 * shape.channels;
}

// Calls `visit(window's number, its corner's offset, its height, its width)` for each window. The
// usual sizes come as constants, so that loops over a window unroll.
template <class Visit>
void ForEachWindow(const ConvShape& shape, int64_t row_floats, Visit visit) {
  const auto walk = [=](auto high, auto wide) {
    Vectorized([=] {
      const int64_t rows = shape.height.pooled();
      const int64_t cols = shape.width.pooled();
      for (int64_t y = 0; y < rows; ++y) {
        for (int64_t x = 0; x < cols; ++x) {
          visit((y * cols + x) * shape.filters, y * high * row_floats + x * wide * shape.filters,
                high, wide);
        }
      }
    });
  };
  const std::integral_constant<int32_t, 1> one;
  const std::integral_constant<int32_t, 2> two;
  if (shape.width.pool == 1) return walk(one, one);
  if (shape.width.pool == 2) return shape.height.pool == 1 ? walk(one, two) : walk(two, two);
  walk(static_cast<int32_t>(shape.height.pool), static_cast<int32_t>(shape.width.pool));
}

}  // namespace

void Pad(const ConvShape& shape, const float* image, float* padded, int64_t row_floats) {
  const int64_t count = shape.width.size * shape.channels;
  for (int64_t y = 0; y < shape.height.size; ++y) {
    std::copy_n(image + y * count, count, padded + Margin(shape, row_floats) + y * row_floats);
  }
}

void Unpad(const ConvShape& shape, const float* padded, int64_t row_floats, float* image) {
  const int64_t count = shape.width.size * shape.channels;
  for (int64_t y = 0; y < shape.height.size; ++y) {
    std::copy_n(padded + Margin(shape, row_floats) + y * row_floats, count, image + y * count);
  }
}

void Pool(const ConvShape& shape, const float* convolved, int64_t row_floats, const float* bias,
          float* pooled, uint8_t* winners) {
  const int64_t filters = shape.filters;
  const float floor = shape.relu ? 0 : -INFINITY;
  ForEachWindow(shape, row_floats, [=](int64_t out, int64_t corner, auto high, auto wide) {
    ForEachLane(filters, [=](int64_t f) {
      float best = convolved[corner + f];
      int32_t winner = 0;
#pragma GCC unroll 4
      for (int32_t i = 1; i < high * wide; ++i) {
        const float value = convolved[corner + i / wide * row_floats + i % wide * filters + f];
        winner = value > best ? i : winner;
        best = value > best ? value : best;
      }
      best += bias[f];
      winners[out + f] = static_cast<uint8_t>(best <= floor ? kNoWinner : winner);
      pooled[out + f] = best <= floor ? floor : best;
    });
  });
}

void Unpool(const ConvShape& shape, const float* dpooled, const uint8_t* winners, float* dconvolved,
            int64_t row_floats, float* dbias) {
  const int64_t filters = shape.filters;
  ForEachWindow(shape, row_floats, [=](int64_t out, int64_t corner, auto high, auto wide) {
    ForEachLane(filters, [=](int64_t f) {
      const int32_t winner = winners[out + f];
      const float gradient = dpooled[out + f];
      dbias[f] += winner == kNoWinner ? 0 : gradient;
#pragma GCC unroll 4
      for (int32_t i = 0; i < high * wide; ++i) {
        dconvolved[corner + i / wide * row_floats + i % wide * filters + f] =
            winner == i ? gradient : 0;
      }
    });
  });
}

}  // namespace reprise::kernels
