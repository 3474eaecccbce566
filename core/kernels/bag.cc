#include "core/kernels/bag.h"

#include <bit>
#include <vector>

#include "core/kernels/cpu.h"

namespace reprise::kernels {
namespace {

inline float ShareOfEach(const int64_t* ids, int64_t length) {
  const auto present = std::count_if(ids, ids + length, [](int64_t id) { return id >= 0; });
  return 1 / static_cast<float>(std::max<int64_t>(1, present));
}

}  // namespace

void MeanOfRows(Matrix table, const int64_t* ids, int64_t length, Matrix out) {
  ParallelFor(out.rows, length * out.cols, [=](int64_t begin, int64_t end) {
    const int64_t ahead = 1 + 1024 / (16 + out.cols);
    for (int64_t row = begin; row < end; ++row) {
      float* sum = out.Row(row);
      std::fill_n(sum, out.cols, 0.0F);
      const float share = ShareOfEach(ids + row * length, length);
      for (int64_t i = row * length; i < (row + 1) * length; ++i) {
        if (i + ahead < end * length && ids[i + ahead] >= 0) {
          Prefetch(table.Row(ids[i + ahead]), out.cols * 4);
        }
        if (ids[i] < 0) continue;
        ForEachLane(out.cols, [=, in = table.Row(ids[i])](int64_t c) { sum[c] += in[c] * share; });
      }
    }
  });
}

int64_t NumberDistinct(const int64_t* ids, int64_t count, int64_t* places, int64_t* distinct) {
  const int bits = std::bit_width(static_cast<uint64_t>(count) * 2 + 1);
  std::vector<int32_t> slots(size_t{1} << bits, -1);
  int32_t found = 0;
  for (int64_t i = 0; i < count; ++i) {
    places[i] = -1;
    if (ids[i] < 0) continue;
    size_t slot = (static_cast<uint64_t>(ids[i]) * 0x9e3779b97f4a7c15) >> (64 - bits);
    while (slots[slot] >= 0 && distinct[slots[slot]] != ids[i])
      slot = (slot + 1) & (slots.size() - 1);
    if (slots[slot] < 0) distinct[slots[slot] = found++] = ids[i];
    places[i] = slots[slot];
  }
  return found;
}

void SpreadOverRows(Matrix dy, const int64_t* places, int64_t length, Matrix out) {
  Vectorized([=] {
    for (int64_t row = 0; row < dy.rows; ++row) {
      const float share = ShareOfEach(places + row * length, length);
      for (int64_t i = row * length; i < (row + 1) * length; ++i) {
        if (places[i] < 0) continue;
        ForEachLane(dy.cols, [=, in = dy.Row(row), sum = out.Row(places[i])](int64_t c) {
          sum[c] += in[c] * share;
        });
      }
    }
  });
}

}  // namespace reprise::kernels
