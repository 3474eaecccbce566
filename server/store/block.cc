#include "server/store/block.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/base/error.h"

namespace reprise {
namespace {

using google::protobuf::io::CodedInputStream;
using Out = google::protobuf::io::CodedOutputStream;

enum ValueWidth : uint8_t { kAllEqual = 0, kFloats = 4, kDoubles = 8 };

constexpr std::array kIntegerColumns = {&Point::position, &Point::step, &Point::time_ms};

uint64_t Bits(double value) { return std::bit_cast<uint64_t>(value); }

// Moves the sign to the lowest bit, so that a small negative number is a short varint.
uint64_t ZigZag(uint64_t value) { return (value << 1) ^ -(value >> 63); }
uint64_t UnZigZag(uint64_t value) { return (value >> 1) ^ -(value & 1); }

// Each value's difference from the one before. A difference equal to the one before it is followed
// by the number of further repeats, so a steady column is a few bytes and an erratic one pays
// nothing for that. Differences wrap around, so that any two values have one.
uint8_t* EncodeColumn(std::span<const Point> points, int64_t Point::* column, uint8_t* out) {
  const auto difference_at = [&](size_t i) {
    return static_cast<uint64_t>(points[i].*column) - (i == 0 ? 0 : points[i - 1].*column);
  };
  uint64_t previous = 0;
  for (size_t i = 0; i < points.size();) {
    const uint64_t difference = difference_at(i++);
    out = Out::WriteVarint64ToArray(ZigZag(difference), out);
    if (difference == previous) {
      const size_t start = i;
      while (i < points.size() && difference_at(i) == difference) ++i;
      out = Out::WriteVarint64ToArray(i - start, out);
    }
    previous = difference;
  }
  return out;
}

bool DecodeColumn(CodedInputStream& in, int64_t Point::* column, std::span<Point> points) {
  uint64_t value = 0;
  uint64_t previous = 0;
  for (size_t i = 0; i < points.size();) {
    uint64_t zigzag = 0;
    uint64_t repeats = 0;
    if (!in.ReadVarint64(&zigzag)) return false;
    const uint64_t difference = UnZigZag(zigzag);
    if (difference == previous && !in.ReadVarint64(&repeats)) return false;
    if (repeats >= points.size() - i) return false;
    for (const size_t last = i + repeats; i <= last; ++i) {
      value += difference;
      points[i].*column = static_cast<int64_t>(value);
    }
    previous = difference;
  }
  return true;
}

uint8_t* EncodeValues(std::span<const Point> points, uint8_t* out) {
  const auto equals_first = [&](const Point& p) { return Bits(p.value) == Bits(points[0].value); };
  const auto fits_float = [](const Point& p) {
    return Bits(static_cast<float>(p.value)) == Bits(p.value);
  };
  const ValueWidth width = std::ranges::all_of(points, equals_first) ? kAllEqual
                           : std::ranges::all_of(points, fits_float) ? kFloats
                                                                     : kDoubles;
  *out++ = width;
  for (const Point& point : width == kAllEqual ? points.first(1) : points) {
    out = width == kFloats ? Out::WriteLittleEndian32ToArray(
                                 std::bit_cast<uint32_t>(static_cast<float>(point.value)), out)
                           : Out::WriteLittleEndian64ToArray(Bits(point.value), out);
  }
  return out;
}

bool DecodeValues(CodedInputStream& in, std::span<Point> points) {
  uint32_t width = 0;
  uint32_t narrow = 0;
  uint64_t wide = 0;
  if (!in.ReadVarint32(&width)) return false;
  if (width != kFloats && width != kDoubles &&
      (width != kAllEqual || !in.ReadLittleEndian64(&wide))) {
    return false;
  }
  for (Point& point : points) {
    if (width == kFloats && !in.ReadLittleEndian32(&narrow)) return false;
    if (width == kDoubles && !in.ReadLittleEndian64(&wide)) return false;
    point.value = width == kFloats ? std::bit_cast<float>(narrow) : std::bit_cast<double>(wide);
  }
  return true;
}

}  // namespace

std::string EncodeBlock(std::span<const Point> points) {
  constexpr size_t kMostBytesAPoint = 3 * 11 + 8;
  std::string bytes((points.size() + 1) * kMostBytesAPoint, '\0');
  auto* const begin = reinterpret_cast<uint8_t*>(bytes.data());
  uint8_t* out = Out::WriteVarint64ToArray(points.size(), begin);
  for (const auto column : kIntegerColumns) out = EncodeColumn(points, column, out);
  bytes.resize(EncodeValues(points, out) - begin);
  return bytes;
}

std::vector<Point> DecodeBlock(std::string_view bytes) {
  CodedInputStream in(reinterpret_cast<const uint8_t*>(bytes.data()),
                      static_cast<int>(bytes.size()));
  uint64_t count = 0;
  bool whole = in.ReadVarint64(&count) && count > 0 && count <= kBlockPoints;
  std::vector<Point> points(whole ? count : 0);
  for (const auto column : kIntegerColumns) whole = whole && DecodeColumn(in, column, points);
  if (!whole || !DecodeValues(in, points) || in.CurrentPosition() != std::ssize(bytes)) {
    throw Error(Code::kDataLoss, "the store holds a damaged block of metric points");
  }
  return points;
}

void ValueSummary::Add(double value) {
  ++count;
  last = value;
  if (std::isfinite(value)) {
    min = std::min(min.value_or(value), value);
    max = std::max(max.value_or(value), value);
    sum += value;
  } else {
    ++non_finite;
  }
}

void ValueSummary::Add(const ValueSummary& later) {
  count += later.count;
  non_finite += later.non_finite;
  sum += later.sum;
  if (later.count > 0) last = later.last;
  if (later.min) min = std::min(min.value_or(*later.min), *later.min);
  if (later.max) max = std::max(max.value_or(*later.max), *later.max);
}

ValueSummary Summarize(std::span<const Point> points) {
  ValueSummary summary;
  for (const Point& point : points) summary.Add(point.value);
  return summary;
}

}  // namespace reprise
