#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reprise {

struct Point {
  int64_t position = 0;  // In the run's journal.
  int64_t step = 0;
  int64_t time_ms = 0;
  double value = 0;
};

// The most points in a block. An append rewrites the last block, and a chart reads the summaries of
// all, so this weighs one against the other.
constexpr size_t kBlockPoints = 2048;

// The format is in docs/storage.md. It takes any points in any order, and keeps every bit.
std::string EncodeBlock(std::span<const Point> points);
// Throws kDataLoss for bytes that are not a block.
std::vector<Point> DecodeBlock(std::string_view bytes);

// Describes consecutive values.
struct ValueSummary {
  void Add(double value);
  void Add(const ValueSummary& later);

  int64_t count = 0;
  int64_t non_finite = 0;
  std::optional<double> min;  // These three are of the finite values.
  std::optional<double> max;
  double sum = 0;
  double last = 0;
};

ValueSummary Summarize(std::span<const Point> points);

}  // namespace reprise
