#include "core/kernels/matrix.h"

#include "core/kernels/cpu.h"

namespace reprise::kernels {
namespace {

// Calls `work(first column, count)` on shares of the columns, so that no two threads add to one
// sum.
template <class Work>
void ParallelColumns(Matrix values, Work work) {
  constexpr int64_t kBlock = 64;
  ParallelFor((values.cols + kBlock - 1) / kBlock, values.rows * kBlock / 4,
              [=](int64_t begin, int64_t end) {
                work(begin * kBlock, std::min(values.cols, end * kBlock) - begin * kBlock);
              });
}

}  // namespace

void SumRows(Matrix values, GradientSink sums) {
  if (!sums) return;
  ParallelColumns(values, [=](int64_t first, int64_t count) {
    float* out = sums.data + first;
    if (!sums.add) std::fill_n(out, count, 0.0F);
    int64_t row = 0;
    for (; row + 4 <= values.rows; row += 4) {
      const float* in = values.Row(row) + first;
      const int64_t s = values.stride;
      ForEachLane(count, [=](int64_t c) {
        out[c] += (in[c] + in[c + s]) + (in[c + 2 * s] + in[c + 3 * s]);
      });
    }
    for (; row < values.rows; ++row) {
      const float* in = values.Row(row) + first;
      ForEachLane(count, [=](int64_t c) { out[c] += in[c]; });
    }
  });
}

void GatherRows(Matrix table, const int64_t* ids, Matrix out) {
  ParallelFor(out.rows, out.cols, [=](int64_t begin, int64_t end) {
    const int64_t ahead = 1 + 512 / (16 + out.cols);
    for (int64_t row = begin; row < end; ++row) {
      if (row + ahead < end && ids[row + ahead] >= 0) {
        Prefetch(table.Row(ids[row + ahead]), std::min<int64_t>(out.cols, 128) * 4);
      }
      if (ids[row] < 0) {
        std::fill_n(out.Row(row), out.cols, 0.0F);
      } else {
        std::copy_n(table.Row(ids[row]), out.cols, out.Row(row));
      }
    }
  });
}

void ScatterAddRows(Matrix values, const int64_t* ids, Matrix table) {
  ParallelColumns(values, [=](int64_t first, int64_t count) {
    for (int64_t row = 0; row < values.rows; ++row) {
      if (ids[row] < 0) continue;
      const float* in = values.Row(row) + first;
      float* out = table.Row(ids[row]) + first;
      ForEachLane(count, [=](int64_t c) { out[c] += in[c]; });
    }
  });
}

void Fill(Matrix values, float value) {
  ParallelFor(values.rows, values.cols, [=](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) std::fill_n(values.Row(row), values.cols, value);
  });
}

}  // namespace reprise::kernels
