#include "core/kernels/elementwise.h"

#include "core/kernels/cpu.h"
#include "core/kernels/math.h"

namespace reprise::kernels {
namespace {

// tanh(softplus(x)) is n / (n + 2), with n = e^x (e^x + 2).
inline float MishGate(float exp) { return exp * (exp + 2) / (exp * (exp + 2) + 2); }
inline float MishExp(float x) { return Exp(x > 20 ? 20 : x); }

// MurmurHash3's finaliser.
inline uint32_t Scramble(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x85ebca6b;
  x = (x ^ (x >> 13)) * 0xc2b2ae35;
  return x ^ (x >> 16);
}

}  // namespace

void Activate(Activation activation, const float* in, float* out, int64_t count) {
  switch (activation) {
    case Activation::kNone:
      return;
    case Activation::kRelu:
      return ForEachElement(count, [=](int64_t i) { out[i] = Max(in[i], 0); });
    case Activation::kTanh:
      return ForEachElement(count, [=](int64_t i) { out[i] = Tanh(in[i]); });
    case Activation::kSigmoid:
      return ForEachElement(count, [=](int64_t i) { out[i] = Sigmoid(in[i]); });
  }
}

void ActivateBackward(Activation activation, const float* y, const float* dy, float* dx,
                      int64_t count) {
  switch (activation) {
    case Activation::kNone:
      return;
    case Activation::kRelu:
      return ForEachElement(count, [=](int64_t i) { dx[i] = dy[i] * (y[i] > 0 ? 1.0F : 0.0F); });
    case Activation::kTanh:
      return ForEachElement(count, [=](int64_t i) { dx[i] = dy[i] * (1 - y[i] * y[i]); });
    case Activation::kSigmoid:
      return ForEachElement(count, [=](int64_t i) { dx[i] = dy[i] * y[i] * (1 - y[i]); });
  }
}

void Mish(const float* x, float* y, int64_t count) {
  ForEachElement(count, [=](int64_t i) { y[i] = x[i] * MishGate(MishExp(x[i])); });
}

void MishBackward(const float* x, const float* dy, float* dx, int64_t count) {
  ForEachElement(count, [=](int64_t i) {
    const float exp = MishExp(x[i]);
    const float gate = MishGate(exp);
    dx[i] = dy[i] * (gate + x[i] * (1 - gate * gate) * exp / (1 + exp));
  });
}

void Dropout(const float* in, float* out, int64_t count, double rate, uint64_t key) {
  const auto threshold = static_cast<uint32_t>(rate * 0x1p32);
  const auto scale = static_cast<float>(1 / (1 - rate));
  const auto low = static_cast<uint32_t>(key);
  const auto high = static_cast<uint32_t>(key >> 32);
  ForEachElement(count, [=](int64_t i) {
    const uint32_t draw = Scramble(Scramble(static_cast<uint32_t>(i) + low) ^ high);
    out[i] = in[i] * (draw < threshold ? 0 : scale);
  });
}

bool AllFinite(const float* values, int64_t count) {
  float probe = 0;
  Vectorized([=, &probe] {
    float sum = 0;  // Stays 0 unless a value is infinite or NaN.
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < count; ++i) sum += values[i] * 0;
    probe = sum;
  });
  return probe == 0;
}

}  // namespace reprise::kernels
