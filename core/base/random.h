#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <string_view>
#include <utility>

namespace reprise {

// The source of every random draw. A stream is named by (seed, purpose, index), where the index is
// a step or an epoch, so no generator's state needs saving and no draw disturbs another. The
// standard distributions are avoided because they differ between libraries.
class Random {
 public:
  Random(uint64_t seed, std::string_view purpose, uint64_t index = 0) : state_(seed) {
    for (const char letter : purpose) state_ = Next() ^ static_cast<uint8_t>(letter);
    state_ = Next() ^ index;
    state_ = Next();
  }

  // SplitMix64.
  uint64_t Next() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  // In [0, bound).
  int64_t Below(int64_t bound) {
    return static_cast<int64_t>((static_cast<__uint128_t>(Next()) * bound) >> 64);
  }

  // In [0, 1).
  double Uniform() { return static_cast<double>(Next() >> 11) * 0x1p-53; }

  double Normal() {
    const double radius = std::sqrt(-2 * std::log1p(-Uniform()));
    return radius * std::cos(2 * std::numbers::pi * Uniform());
  }

  template <class T>
  void Shuffle(std::span<T> items) {
    for (int64_t i = std::ssize(items); i > 1; --i) std::swap(items[i - 1], items[Below(i)]);
  }

 private:
  uint64_t state_;
};

}  // namespace reprise
