#include <cmath>
#include <limits>
#include <numeric>

#include "core/base/repeated.h"
#include "server/query/answers.h"
#include "server/runs/outside.h"
#include "tests/server/store_fixture.h"

namespace reprise {
namespace {

class Curves : public StoreTest {
 protected:
  int64_t Logged(const std::vector<int64_t>& steps, const std::vector<double>& values) {
    v1::OpenRunRequest request;
    v1::PointBatch& points = *request.mutable_log()->mutable_points();
    points.add_names("loss");
    AddCopies(points.mutable_name_indexes(), std::ssize(steps), 0);
    points.mutable_steps()->Add(steps.begin(), steps.end());
    points.mutable_values()->Add(values.begin(), values.end());
    return OpenRun(store_, request).run().id();
  }

  v1::ReadCurveResponse Read(int64_t id, int buckets, int64_t first = INT64_MIN,
                             int64_t last = INT64_MAX) {
    v1::ReadCurveRequest request;
    request.set_run(std::to_string(id));
    request.set_metric("loss");
    request.set_buckets(buckets);
    request.set_min_step(first);
    request.set_max_step(last);
    return store_.Read([&](Connection& db) { return ReadCurve(db, request); });
  }
};

int64_t Total(const google::protobuf::RepeatedField<int64_t>& counts) {
  return std::reduce(counts.begin(), counts.end());
}

TEST_F(Curves, OneSpikeAndOneNanAmongAMillionShowAtEveryZoom) {
  constexpr int64_t kSpike = 612'345;
  std::vector<int64_t> steps(1'000'000);
  std::iota(steps.begin(), steps.end(), 0);
  std::vector<double> values(steps.size(), 0.25);
  values[kSpike] = 1e9;
  values[kSpike + 1] = NAN;
  const int64_t id = Logged(steps, values);
  for (int64_t reach = 1; reach < 1'000'000; reach *= 3) {
    for (const int buckets : {1, 77, 2000}) {
      const v1::ReadCurveResponse curve = Read(id, buckets, kSpike - reach, kSpike + reach);
      EXPECT_LE(curve.counts_size(), buckets);
      EXPECT_EQ(Total(curve.counts()),
                std::min<int64_t>(kSpike + reach, 999'999) - (kSpike - reach) + 1);
      for (int i = 0; i < curve.counts_size(); ++i) {
        const auto holds = [&](int64_t step) {
          return curve.first_steps(i) <= step && step <= curve.last_steps(i);
        };
        ASSERT_EQ(curve.max(i) == 1e9, holds(kSpike)) << reach;
        ASSERT_EQ(curve.non_finite(i), holds(kSpike + 1) ? 1 : 0) << reach;
      }
    }
  }
}

TEST_F(Curves, StepsThatRepeatGoBackOrLieFarApartAreAllCounted) {
  EXPECT_TRUE(Holds(60, [&] {
    auto steps = *rc::gen::container<std::vector<int64_t>>(rc::gen::oneOf(
        rc::gen::arbitrary<int64_t>(), rc::gen::element<int64_t>(0, 1, INT64_MIN, INT64_MAX)));
    steps.push_back(0);
    std::vector<double> values(steps.size());
    std::iota(values.begin(), values.end(), 1);
    const v1::ReadCurveResponse curve = Read(Logged(steps, values), *rc::gen::inRange(1, 20));
    double sum = 0;
    for (int i = 0; i < curve.counts_size(); ++i)
      sum += curve.mean(i) * static_cast<double>(curve.counts(i));
    RC_ASSERT(Total(curve.counts()) == std::ssize(steps));
    RC_ASSERT(std::abs(sum - std::reduce(values.begin(), values.end())) < 1e-6);
    RC_ASSERT(std::ranges::is_sorted(curve.first_steps()));
  }));
}

TEST_F(Curves, LeaveOutWhatIsSupersededAndMarkTheResume) {
  ScriptedAttempt first(store_, SubmitSpirals(store_));
  first.Start();
  first.Log({1, 2});
  first.Snapshot();
  first.Log({99, NAN});
  first.End(AttemptEnd::kCrashed);
  ScriptedAttempt second(store_, 1);
  second.Start();
  second.Log({3});
  EXPECT_THAT(Read(1, 10).mean(), ElementsAre(1, 2, 3));
  EXPECT_THAT(Read(1, 1).max(), ElementsAre(3));
  EXPECT_THAT(Read(1, 10).resume_steps(), ElementsAre(2));
  EXPECT_THAT(Read(1, 10, 50, 60).counts(), ElementsAre());
  EXPECT_TRUE(Refuses(Code::kInvalidArgument, "1 to 2000", [&] { Read(1, 0); }));
}

}  // namespace
}  // namespace reprise
