#pragma once

// Functions of one float without calls or branches, so that loops over them vectorise. Each lets
// NaN through, so that a run that diverges is seen to.

#include <bit>
#include <cmath>
#include <cstdint>

namespace reprise::kernels {

inline float Sqrt(float x) { return std::sqrt(x); }
inline float Max(float x, float floor) { return x < floor ? floor : x; }
inline float Clamp(float x, float low, float high) { return Max(x > high ? high : x, low); }

// Within 2 units in the last place, from -87 to 88, and level beyond.
inline float Exp(float x) {
  x = Clamp(x, -87, 88);
  // Adding 1.5 × 2^23 rounds to a whole number n and leaves it in the low bits.
  constexpr float kRound = 0x1.8p23F;
  const float shifted = x * 1.442695041F + kRound;
  const float n = shifted - kRound;
  const float r = (x - n * 0.693359375F) + n * 2.12194440e-4F;  // x - n ln 2, in two parts.
  float series = 1.0F / 5040;
  series = series * r + 1.0F / 720;
  series = series * r + 1.0F / 120;
  series = series * r + 1.0F / 24;
  series = series * r + 1.0F / 6;
  series = series * r + 0.5F;
  series = series * r + 1;
  series = series * r + 1;
  return series * std::bit_cast<float>((std::bit_cast<uint32_t>(shifted) + 127) << 23);
}

inline float Sigmoid(float x) { return 1 / (1 + Exp(-x)); }
inline float Tanh(float x) { return 2 * Sigmoid(2 * x) - 1; }

}  // namespace reprise::kernels
