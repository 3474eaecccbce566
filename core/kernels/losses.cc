#include "core/kernels/losses.h"

#include <numeric>

#include "core/kernels/cpu.h"
#include "core/kernels/math.h"

namespace reprise::kernels {
namespace {

// Folding a vector's lanes together costs more than it saves on rows shorter than this.
constexpr int64_t kLongRow = 48;

inline float Largest(const float* values, int64_t count) {
  float largest = -INFINITY;
  if (count < kLongRow)
    return std::accumulate(values, values + count, largest,
                           [](float a, float b) { return Max(a, b); });
#pragma omp simd reduction(max : largest)
  for (int64_t i = 0; i < count; ++i) largest = values[i] > largest ? values[i] : largest;
  return largest;
}

inline float Total(const float* values, int64_t count) {
  float total = 0;
  if (count < kLongRow) return std::accumulate(values, values + count, total);
#pragma omp simd reduction(+ : total)
  for (int64_t i = 0; i < count; ++i) total += values[i];
  return total;
}

}  // namespace

double CrossEntropy(Matrix logits, const int64_t* classes, float scale, float* gradient) {
  const int64_t width = logits.cols;
  const Buffer<float> unwanted(gradient == nullptr ? logits.rows * width : 0);
  const Matrix out{gradient != nullptr ? gradient : unwanted.get(), logits.rows, width};
  const Buffer<float> losses(logits.rows);
  // Pass by pass, so that short rows overlap in the processor instead of each waiting for itself.
  ParallelFor(logits.rows, width * 4, [=, losses = losses.get()](int64_t begin, int64_t end) {
    const int64_t block = 1 + 4096 / width;
    for (int64_t first = begin; first < end; first += block) {
      const int64_t last = std::min(end, first + block);
      for (int64_t row = first; row < last; ++row) {
        const float* in = logits.Row(row);
        const float largest = Largest(in, width);
        losses[row] = classes[row] < 0 ? 0 : largest - in[classes[row]];
        ForEachLane(width, [=, to = out.Row(row)](int64_t c) { to[c] = in[c] - largest; });
      }
      ForEachLane((last - first) * width, [x = out.Row(first)](int64_t i) { x[i] = Exp(x[i]); });
      for (int64_t row = first; row < last; ++row) {
        float* to = out.Row(row);
        if (classes[row] < 0) {
          std::fill_n(to, width, 0.0F);
          continue;
        }
        const float total = Total(to, width);
        const float own = to[classes[row]];
        losses[row] += std::log(total);
        ForEachLane(width, [=](int64_t c) { to[c] *= scale / total; });
        to[classes[row]] = own * (scale / total) - scale;
      }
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
  const float largest = Largest(values, count);
  int64_t first = 0;
  for (int64_t i = count - 1; i >= 0; --i) first = values[i] == largest ? i : first;
  return first;
}

}  // namespace reprise::kernels
