#include "core/kernels/conv_edges.h"

#include <bit>
#include <cmath>

#include "core/kernels/cpu.h"

namespace reprise::kernels {
namespace {

constexpr int32_t kNoWinner = kMaxPoolWindow;

int64_t Margin(const ConvShape& shape, int64_t row_floats) {
  return shape.height.padding / 2 * row_floats + shape.width.padding / 2 * shape.channels;
}

// Calls `work(height, width)` with the pooling window's size. The usual sizes come as constants, so
// that loops over a window unroll and those over the filters vectorise.
template <class Work>
void WithWindow(const ConvShape& shape, Work work) {
  const auto run = [=](auto high, auto wide) { Vectorized([=] { work(high, wide); }); };
  const std::integral_constant<int32_t, 1> one;
  const std::integral_constant<int32_t, 2> two;
  const std::integral_constant<int32_t, 3> three;
  const bool flat = shape.height.pool == 1;
  if (shape.width.pool == 1) return run(one, one);
  if (shape.width.pool == 2) return flat ? run(one, two) : run(two, two);
  if (shape.width.pool == 3) return flat ? run(one, three) : run(three, three);
  run(static_cast<int32_t>(shape.height.pool), static_cast<int32_t>(shape.width.pool));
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

// Winners are bytes in memory, but as wide as floats while in use: loops that mix widths are slow.

void Pool(const ConvShape& shape, const float* convolved, int64_t row_floats, const float* bias,
          float* pooled, uint8_t* winners) {
  const int64_t n = shape.filters;
  const int64_t across = shape.width.pooled();
  const float floor = shape.relu ? 0 : -INFINITY;
  const Buffer<int32_t> row(across * n);
  WithWindow(shape, [=, rows = shape.height.pooled(), won = row.get()](auto high, auto wide) {
    for (int64_t y = 0; y < rows; ++y) {
      for (int64_t x = 0; x < across; ++x) {
        const float* window = convolved + y * high * row_floats + x * wide * n;
        ForEachLane(n, [=, out = pooled + (y * across + x) * n](int64_t f) {
          float best = window[f];
          int32_t winner = 0;
#pragma GCC unroll 9
          for (int32_t i = 1; i < high * wide; ++i) {
            const float value = window[i / wide * row_floats + i % wide * n + f];
            winner = value > best ? i : winner;
            best = value > best ? value : best;
          }
          best += bias[f];
          won[x * n + f] = best <= floor ? kNoWinner : winner;
          out[f] = best <= floor ? floor : best;
        });
      }
      ForEachLane(across * n, [=, out = winners + y * across * n](int64_t i) {
        out[i] = static_cast<uint8_t>(won[i]);
      });
    }
  });
}

void Unpool(const ConvShape& shape, const float* dpooled, const uint8_t* winners, float* dconvolved,
            int64_t row_floats, float* dbias) {
  const int64_t n = shape.filters;
  const int64_t across = shape.width.pooled();
  const Buffer<int32_t> row(across * n);
  WithWindow(shape, [=, rows = shape.height.pooled(), won = row.get()](auto high, auto wide) {
    for (int64_t y = 0; y < rows; ++y) {
      ForEachLane(across * n, [=, in = winners + y * across * n](int64_t i) { won[i] = in[i]; });
      for (int64_t x = 0; x < across; ++x) {
        float* window = dconvolved + y * high * row_floats + x * wide * n;
        ForEachLane(n, [=, in = dpooled + (y * across + x) * n](int64_t f) {
          const int32_t winner = won[x * n + f];
          // Masking the bits leaves the compiler no branch to keep.
          const auto if_chosen = [bits = std::bit_cast<int32_t>(in[f])](bool chosen) {
            return std::bit_cast<float>(bits & -static_cast<int32_t>(chosen));
          };
          dbias[f] += if_chosen(winner != kNoWinner);
#pragma GCC unroll 9
          for (int32_t i = 0; i < high * wide; ++i) {
            window[i / wide * row_floats + i % wide * n + f] = if_chosen(winner == i);
          }
        });
      }
    }
  });
}

}  // namespace reprise::kernels
