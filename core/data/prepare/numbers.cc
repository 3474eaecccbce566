#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/data/prepare/steps.h"

namespace reprise {
namespace {

// Sums taken about the first value, so that a large mean does not swallow a small deviation.
struct Moments {
  double count = 0;
  double origin = 0;
  double sum = 0;
  double squares = 0;

  void Add(double value, double times = 1) {
    if (count == 0) origin = value;
    count += times;
    sum += times * (value - origin);
    squares += times * (value - origin) * (value - origin);
  }

  void Store(v1::Fitted& fitted) const {
    const double mean = count > 0 ? sum / count : 0;
    const auto deviation =
        static_cast<float>(count > 0 ? std::sqrt(std::max(0.0, squares / count - mean * mean)) : 0);
    fitted.add_mean(static_cast<float>(origin + mean));
    fitted.add_scale(std::isnormal(deviation) ? deviation : 1);
  }
};

}  // namespace

void ScaleNumbers(Column& column, bool standardize, const Preparation& work) {
  const int64_t width = column.width();
  if (work.fitting()) {
    std::vector<Moments> moments(width);
    ForEachValue(column, work.fit_rows, [&](int64_t value) {
      for (int64_t c = 0; c < width; ++c) {
        const float number = column.numbers[value * width + c];
        if (!std::isnan(number)) moments[c].Add(number);
      }
    });
    if (std::ranges::all_of(moments, [](const Moments& m) { return m.count == 0; })) {
      throw Invalid("{} has no value in any training row", work.subject);
    }
    for (const Moments& m : moments) (standardize ? m : Moments()).Store(work.fitted);
  }
  const float* mean = work.fitted.mean().data();
  const float* scale = work.fitted.scale().data();
  for (size_t start = 0; start < column.numbers.size(); start += width) {
    float* numbers = &column.numbers[start];
#pragma omp simd
    for (int64_t c = 0; c < width; ++c) numbers[c] = (numbers[c] - mean[c]) / scale[c];
  }
}

void FillMissing(Column& column, bool flag, const Preparation& work) {
  const int64_t width = column.width();
  if (flag && work.fitting()) {
    std::vector<uint8_t> lacking(width);
    ForEachValue(column, work.fit_rows, [&](int64_t value) {
      for (int64_t c = 0; c < width; ++c) {
        lacking[c] |= static_cast<uint8_t>(std::isnan(column.numbers[value * width + c]));
      }
    });
    for (int64_t c = 0; c < width; ++c) {
      if (lacking[c] != 0) work.fitted.add_flagged(c);
    }
  }

  if (work.fitted.flagged().empty()) {
    column.shape = {width};
    float* numbers = column.numbers.data();
#pragma omp simd
    for (size_t i = 0; i < column.numbers.size(); ++i)
      numbers[i] = std::isnan(numbers[i]) ? 0 : numbers[i];
    return;
  }
  // Rows widen in place, from the last, so that a large table is not held twice.
  const auto& flagged = work.fitted.flagged();
  const int64_t wider = width + flagged.size();
  const int64_t values = column.begin(column.rows);
  column.numbers.resize(values * wider);
  column.shape = {wider};
  for (int64_t value = values - 1; value >= 0; --value) {
    const float* from = &column.numbers[value * width];
    float* to = &column.numbers[value * wider];
    for (int f = 0; f < flagged.size(); ++f) to[width + f] = std::isnan(from[flagged[f]]) ? 1 : 0;
    for (int64_t c = width - 1; c >= 0; --c) to[c] = std::isnan(from[c]) ? 0 : from[c];
  }
}

void MeasureImages(Column& column, const Preparation& work) {
  if (column.pixels.empty()) throw Invalid("{} reads a column that has no images", work.subject);
  SettleLayout(column, work);
  if (!work.fitting()) return;
  const int64_t size = column.width();
  const int64_t channels = column.shape.back();
  // An even sample of a few thousand images gives the figures to three digits.
  const size_t stride = 1 + work.fit_rows.size() / 4096;
  for (int64_t channel = 0; channel < channels; ++channel) {
    std::array<double, 256> counts{};
    for (size_t r = 0; r < work.fit_rows.size(); r += stride) {
      const uint8_t* pixels = &column.pixels[work.fit_rows[r] * size];
      for (int64_t i = channel; i < size; i += channels) ++counts[pixels[i]];
    }
    Moments moments;
    for (int level = 0; level < 256; ++level) moments.Add(level, counts[level]);
    moments.Store(work.fitted);
  }
}

}  // namespace reprise
