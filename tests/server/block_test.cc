#include "server/store/block.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "tests/server/store_fixture.h"

namespace reprise {
namespace {

bool SameBits(const std::vector<Point>& a, const std::vector<Point>& b) {
  static_assert(sizeof(Point) == 32, "padding would be compared");
  return a.size() == b.size() &&
         std::memcmp(static_cast<const void*>(a.data()), b.data(), a.size() * sizeof(Point)) == 0;
}

TEST(Block, KeepsEveryBitOfAnyPoints) {
  EXPECT_TRUE(Holds(300, [] {
    const bool floats = *rc::gen::arbitrary<bool>();
    const auto integer =
        rc::gen::oneOf(rc::gen::arbitrary<int64_t>(), rc::gen::inRange<int64_t>(0, 2));
    std::vector<Point> points(*rc::gen::inRange(1, 60));
    for (Point& point : points) {
      const auto bits = *rc::gen::resize(100, rc::gen::arbitrary<uint64_t>());
      point = {
          *integer, *integer, *integer,
          floats ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits)};
    }
    RC_ASSERT(SameBits(DecodeBlock(EncodeBlock(points)), points));
  }));
}

TEST(Block, KeepsExtremesAndSpecialValues) {
  using Limits = std::numeric_limits<int64_t>;
  const std::vector<Point> points = {{1, Limits::max(), 0, -0.0},
                                     {2, Limits::min(), 0, std::bit_cast<double>(~uint64_t{0})},
                                     {3, Limits::max(), 0, INFINITY},
                                     {4, 0, -1, 5e-324}};
  EXPECT_TRUE(SameBits(DecodeBlock(EncodeBlock(points)), points));
}

TEST(Block, TakesLittleMoreThanTheValuesOfASteadySeries) {
  std::vector<Point> points;
  points.reserve(kBlockPoints);
  for (int64_t i = 0; i < int64_t{kBlockPoints}; ++i) {
    points.push_back(
        {3 * i + 1, i + 1, 1'800'000'000'000 + i / 50, 1.0F / static_cast<float>(i + 1)});
  }
  EXPECT_LT(EncodeBlock(points).size(), kBlockPoints * 41 / 10);
  for (Point& point : points) point.value = 0.001;
  EXPECT_LT(EncodeBlock(points).size(), kBlockPoints / 10);
}

TEST(Block, RefusesEveryTruncation) {
  const std::string bytes =
      EncodeBlock(std::vector<Point>{{1, 1, 7, 0.1}, {2, 2, 7, 0.2}, {3, 3, 9, 1}});
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_TRUE(Refuses(Code::kDataLoss, "damaged", [&] { DecodeBlock(bytes.substr(0, size)); }));
  }
}

TEST(Block, SummariesCountNonFiniteValuesApart) {
  const ValueSummary summary = Summarize(
      std::vector<Point>{{.value = NAN}, {.value = 2}, {.value = -INFINITY}, {.value = 5}});
  EXPECT_EQ(summary.count, 4);
  EXPECT_EQ(summary.non_finite, 2);
  EXPECT_EQ(summary.min, 2);
  EXPECT_EQ(summary.max, 5);
  EXPECT_EQ(summary.last, 5);
}

}  // namespace
}  // namespace reprise
