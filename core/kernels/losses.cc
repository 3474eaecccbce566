#include "core/kernels/losses.h"

#include <numeric>

#include "core/kernels/cpu.h"
#include "core/kernels/math.h"

namespace reprise::kernels {
namespace {

inline float Largest(const float* values, int64_t count) {
  float largest = -INFINITY;
#pragma omp simd reduction(max : largest)
  for (int64_t i = 0; i < count; ++i) largest = values[i] > largest ? values[i] : largest;
  return largest;
}

}  // namespace

double CrossEntropy(Matrix logits, const int64_t* classes, float scale, float* gradient) {
  const int64_t width = logits.cols;
  const Buffer<float> unwanted(gradient == nullptr ? logits.rows * width : 0);
  if (gradient == nullptr) gradient = unwanted.get();
  const Buffer<float> losses(logits.rows);
  ParallelFor(logits.rows, width * 4, [=, losses = losses.get()](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const float* in = logits.Row(row);
      float* out = gradient + row * width;
      losses[row] = 0;
      if (classes[row] < 0) {
        std::fill_n(out, width, 0.0F);
        continue;
      }
      const float largest = Largest(in, width);
      float total = 0;
#pragma omp simd reduction(+ : total)
      for (int64_t c = 0; c < width; ++c) total += out[c] = Exp(in[c] - largest);
      losses[row] = std::log(total) + (largest - in[classes[row]]);
      ForEachLane(width, [=, label = static_cast<int32_t>(classes[row])](int64_t c) {
        out[c] = out[c] * (scale / total) - (static_cast<int32_t>(c) == label ? scale : 0);
      });
    }
  });
  return std::accumulate(losses.get(), losses.get() + logits.rows, 0.0);
}

double Squares(const float* values, const float* targets, int64_t count, float scale,
               float* gradient) {
  double sum = 0;
  for (int64_t i = 0; i < count; ++i) {
    const float error = std::isnan(targets[i]) ? 0 : values[i] - targets[i];
    sum += error * error;
    if (gradient != nullptr) gradient[i] = 2 * scale * error;
  }
  return sum;
}

int64_t ArgMax(const float* values, int64_t count) {
  int32_t first = 0;
  Vectorized([=, &first] {
    const float largest = Largest(values, count);
    auto found = static_cast<int32_t>(count - 1);
#pragma omp simd reduction(min : found)
    for (int32_t i = 0; i < static_cast<int32_t>(count); ++i) {
      const int32_t place = values[i] == largest ? i : INT32_MAX;
      found = place < found ? place : found;
    }
    first = found;
  });
  return first;
}

}  // namespace reprise::kernels
