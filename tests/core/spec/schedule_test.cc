#include "core/schedule/schedule.h"

#include <cmath>
#include <numbers>

#include "core/base/random.h"
#include "tests/core/support/cases.h"

namespace reprise::test {
namespace {

constexpr double kLr = 0.25;
constexpr int64_t kStepsPerEpoch = 4;

Schedule ScheduleOf(const std::string& yaml) {
  const v1::JobSpec spec = CaseSpec(
      "spirals", "", {"optimizer.lr=0.25", "train.epochs=5", "optimizer.schedule=" + yaml});
  return {spec.optimizer().schedule(), kLr, kStepsPerEpoch};
}

struct Formula {
  std::string settings;
  std::function<double(double i)> multiplier;
};

// Each policy with random arguments, and its formula as the manual gives it.
std::map<std::string, Formula> RandomFormulas(Random& random) {
  const auto a = static_cast<double>(1 + random.Below(9));
  const double b = a + static_cast<double>(1 + random.Below(9));
  const double x = 0.05 + 0.9 * random.Uniform();
  const double y = 0.05 + 2 * random.Uniform();
  const bool flag = random.Below(2) == 1;
  const auto warmup = [=](double i) { return i < a ? x + (1 - x) * i / a : 1; };
  const auto cosine = [=](double t) {
    double length = a;
    double height = 1;
    while (t >= length) {
      t -= length;
      length *= flag ? 2 : 1;
      height *= x;
    }
    return height * (x + y / 2 * (1 + std::cos(std::numbers::pi * t / length)));
  };
  using fmt::format;
  return {
      {"fixed", {"", [](double) { return 1; }}},
      {"step",
       {format("stepsize: {}, gamma: {}", a, x),
        [=](double i) { return std::pow(x, std::floor(i / a)); }}},
      {"exp", {format("gamma: {}", x), [=](double i) { return std::pow(x, i); }}},
      {"inv",
       {format("gamma: {}, power: {}", x, y), [=](double i) { return std::pow(1 + x * i, -y); }}},
      {"poly",
       {format("max_iter: {}, power: {}", b, y),
        [=](double i) { return i > b ? 0 : std::pow(1 - i / b, y); }}},
      {"alter",
       {format("active_period: {}, inactive_period: {}, active_first: {}", a, b, flag),
        [=](double i) { return flag ? std::fmod(i, a + b) < a : std::fmod(i, a + b) >= b; }}},
      {"gate",
       {format("num_iter: {}, multiplier_1: {}, multiplier_2: {}", a, x, y),
        [=](double i) { return i < a ? x : y; }}},
      {"slope",
       {format("num_iter_1: {}, multiplier_1: {}, num_iter_2: {}, multiplier_2: {}", a, x, b, y),
        [=](double i) { return i < a ? x : x + (y - x) * (std::min(i, b) - a) / (b - a); }}},
      {"linear_warmup", {format("num_iter: {}, start_multiplier: {}", a, x), warmup}},
      {"constant_warmup",
       {format("num_iter: {}, multiplier: {}", a, x), [=](double i) { return i < a ? x : 1; }}},
      {"piece_warmup",
       {format("n1: {}, n2: {}, m1: {}, m2: {}, m3: 3", a, b, x, y),
        [=](double i) { return i < b ? (i < a ? x : y) : 3; }}},
      {"hill",
       {format("num_iter: {}, start_multiplier: {}, gamma: 0.2, power: {}, end_multiplier: 0.3", a,
               x, y),
        [=](double i) {
          return i < a ? warmup(i) : std::max(0.3, std::pow(1 + 0.2 * (i - a), -y));
        }}},
      {"cyclical",
       {format("max_lr: {}, stepsize: {}, decay: {}", kLr + y, a, x),
        [=](double i) {
          const double k = std::floor(i / (2 * a));
          return 1 + y / kLr * std::max(0.0, 1 - std::abs(i / a - 2 * k - 1)) * std::pow(x, k);
        }}},
      {"cosine",
       {format("period: {}, t_mult: {}, lr_shrink: {}, min: {}, max: {}", a, flag ? 2 : 1, x, x,
               x + y),
        cosine}},
      {"plateau", {"patience: 1", [](double) { return 1; }}},
  };
}

TEST(Schedule, EachPolicyKeepsToItsFormulaAtEveryStep) {
  Random random(3, "schedules");
  for (int trial = 0; trial < 10; ++trial) {
    const auto formulas = RandomFormulas(random);
    for (const std::string& kind : KindsOf<v1::Schedule>()) {
      if (kind == "composite" || kind == "noam") continue;  // Below.
      const auto& [settings, multiplier] = formulas.at(kind);
      const std::string policy = fmt::format("{}: {{{}}}", kind, settings);
      const Schedule by_step = ScheduleOf(fmt::format("{{{}}}", policy));
      const Schedule by_epoch = ScheduleOf(fmt::format("{{{}, per: epoch}}", policy));
      const Schedule composite =
          ScheduleOf(fmt::format("{{composite: [{{steps: 7, policy: {{{0}}}, lr_scale: 2}}, "
                                 "{{steps: 9, policy: {{{0}}}}}, "
                                 "{{steps: 1, policy: {{{0}}}, restart: true, lr_scale: 3}}]}}",
                                 policy));
      for (int64_t step = 1; step <= 150; ++step) {
        const auto i = static_cast<double>(step);
        ASSERT_NEAR(by_step.Rate(step, {}), kLr * multiplier(i), 1e-12) << policy << " at " << step;
        ASSERT_NEAR(by_epoch.Rate(step, {}), kLr * multiplier(std::floor((i - 1) / kStepsPerEpoch)),
                    1e-12)
            << policy;
        const double joined =
            step > 16 ? 3 * multiplier(i - 16) : multiplier(i) * (step <= 7 ? 2 : 1);
        ASSERT_NEAR(composite.Rate(step, {}), kLr * joined, 1e-12) << policy << " at " << step;
      }
    }
  }
}

TEST(Schedule, ACompositeByEpochPicksItsSegmentByTheEpochUnderWay) {
  const Schedule schedule = ScheduleOf(
      "{per: epoch, composite: [{steps: 2, policy: fixed}, {policy: {exp: 0.5}, restart: true, "
      "lr_scale: 4}]}");
  EXPECT_EQ(schedule.Rate(8, {}), kLr);
  EXPECT_EQ(schedule.Rate(9, {}), kLr * 4);
  EXPECT_EQ(schedule.Rate(13, {}), kLr * 2);
}

TEST(Schedule, CosineWithoutAPeriodFallsOnceOverTheRun) {
  const Schedule schedule = ScheduleOf("cosine");
  for (int64_t step = 1; step < 60; ++step) {
    const auto t = static_cast<double>(std::min<int64_t>(step - 1, 20));
    EXPECT_NEAR(schedule.Rate(step, {}), kLr * (1 + std::cos(std::numbers::pi * t / 20)) / 2,
                1e-15);
  }
  EXPECT_EQ(schedule.Rate(21, {}), 0);
  EXPECT_EQ(ScheduleOf("{cosine: {}, per: epoch}").Rate(4, {}), kLr);
  const Schedule warmed = ScheduleOf(
      "{composite: [{steps: 4, policy: {linear_warmup: 4}}, {policy: cosine, restart: true}]}");
  EXPECT_EQ(warmed.Rate(5, {}), kLr);
  EXPECT_NEAR(warmed.Rate(13, {}), kLr / 2, 1e-15);
}

TEST(Schedule, NoamAndPlateauFollowTheEvaluations) {
  const Schedule noam =
      ScheduleOf("{noam: {d_model: 128, warmup: 20, patience: 2, max_delta: 12}}");
  const Schedule plateau =
      ScheduleOf("{plateau: {factor: 0.5, patience: 2, min_multiplier: 0.01}}");
  v1::ScheduleState noam_state;
  v1::ScheduleState plateau_state;
  Random random(5, "gains");
  double n = 0;
  double delta = 1;
  double multiplier = 1;
  int64_t stale = 0;
  for (int64_t step = 1; step <= 200; ++step) {
    n += delta;
    ASSERT_NEAR(noam.Rate(step, noam_state),
                kLr / std::sqrt(128) * std::min(std::pow(n, -0.5), n * std::pow(20, -1.5)), 1e-15);
    ASSERT_DOUBLE_EQ(plateau.Rate(step, plateau_state), kLr * multiplier);
    if (step % 3 != 0) continue;
    stale = random.Below(3) == 0 ? 0 : stale + 1;
    if (stale >= 2) delta = std::min(2 * delta, 12.0);
    if (stale > 0 && stale % 2 == 0) multiplier = std::max(multiplier / 2, 0.01);
    noam.OnEvaluation(step, stale, noam_state);
    plateau.OnEvaluation(step, stale, plateau_state);
  }
  EXPECT_EQ(delta, 12);
  EXPECT_EQ(multiplier, 0.01);
}

}  // namespace
}  // namespace reprise::test
