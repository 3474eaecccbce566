#pragma once

// Winograd's minimal filtering F(m, r), along one axis: m outputs of a filter of r taps from
// m + r - 1 multiplications instead of m r. Inputs and taps are each mixed into that many points,
// multiplied point by point, and mixed into the outputs (Lavin and Gray 2016).

#include <array>
#include <cstdint>

#include "core/kernels/cpu.h"

namespace reprise::kernels {

template <size_t kRows, size_t kCols>
using Mixture = std::array<std::array<float, kCols>, kRows>;

template <size_t kRows, size_t kCols>
constexpr Mixture<kCols, kRows> Transposed(const Mixture<kRows, kCols>& mixture) {
  Mixture<kCols, kRows> transposed{};
  for (size_t i = 0; i < kRows; ++i) {
    for (size_t j = 0; j < kCols; ++j) transposed[j][i] = mixture[i][j];
  }
  return transposed;
}

// F(1, 1) is the plain product.
template <int kOutputCount, int kTapCount>
struct Winograd {
  static constexpr int kOutputs = kOutputCount;
  static constexpr int kTaps = kTapCount;
  static constexpr int kPoints = kOutputs + kTaps - 1;

 private:
  // Polynomials are evaluated at these, and at infinity. Small ones keep rounding low.
  static constexpr std::array<double, 7> kRoots{0, 1, -1, 2, -2, 0.5, -0.5};
  static constexpr int kInfinity = kPoints - 1;

  // The coefficients of the product of (x - root), over every root but the point's own.
  static constexpr std::array<double, kPoints> OtherRoots(int point) {
    std::array<double, kPoints> product{1};
    for (int other = 0; other < kInfinity; ++other) {
      if (other == point) continue;
      for (int i = kInfinity; i >= 0; --i) {
        product[i] = (i > 0 ? product[i - 1] : 0) - kRoots[other] * product[i];
      }
    }
    return product;
  }

  // Evaluates a polynomial of kSize coefficients at each point, optionally over OtherRoots' value.
  template <size_t kSize>
  static constexpr Mixture<kPoints, kSize> Evaluation(bool normalised) {
    Mixture<kPoints, kSize> powers{};
    for (int point = 0; point < kInfinity; ++point) {
      double power = 1;
      for (int other = 0; normalised && other < kInfinity; ++other) {
        if (other != point) power /= kRoots[point] - kRoots[other];
      }
      for (size_t i = 0; i < kSize; ++i, power *= kRoots[point]) {
        powers[point][i] = static_cast<float>(power);
      }
    }
    powers[kInfinity][kSize - 1] = 1;
    return powers;
  }

  static constexpr Mixture<kPoints, kPoints> Interpolation() {
    Mixture<kPoints, kPoints> mixture{};
    for (int point = 0; point < kPoints; ++point) {
      for (int i = 0; i < kPoints; ++i)
        mixture[point][i] = static_cast<float>(OtherRoots(point)[i]);
    }
    return mixture;
  }

 public:
  static constexpr auto kFromInputs = Interpolation();
  static constexpr auto kFromTaps = Evaluation<kTaps>(true);
  static constexpr auto kFromOutputs = Evaluation<kOutputs>(false);
  // The backward pass goes through the same mixtures the other way.
  static constexpr auto kToInputs = Transposed(kFromInputs);
  static constexpr auto kToTaps = Transposed(kFromTaps);
  static constexpr auto kToOutputs = Transposed(kFromOutputs);
};

// Mixes rows of `count` floats: out[i] = Σ mixture[i][j] in[j], or with kAdd, out[i] += that.
template <const auto& kMixture, bool kAdd = false>
[[gnu::always_inline]] inline void Mix(const float* in, int64_t in_stride, float* out,
                                       int64_t out_stride, int64_t count) {
  constexpr auto kIn = static_cast<int>(kMixture[0].size());
  constexpr auto kOut = static_cast<int>(kMixture.size());
  ForEachLane(count, [=](int64_t c) {
    std::array<float, kIn> values{};
#pragma GCC unroll 8
    for (int j = 0; j < kIn; ++j) values[j] = in[j * in_stride + c];
#pragma GCC unroll 8
    for (int i = 0; i < kOut; ++i) {
      float sum = kAdd ? out[i * out_stride + c] : -0.0F;  // Adding to -0 compiles to nothing.
#pragma GCC unroll 8
      for (int j = 0; j < kIn; ++j) {
        if (kMixture[i][j] != 0) sum += kMixture[i][j] * values[j];
      }
      out[i * out_stride + c] = sum;
    }
  });
}

}  // namespace reprise::kernels
