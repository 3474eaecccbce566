#include <fmt/format.h>

#include <csignal>
#include <numeric>
#include <random>

#include "tests/support/sandbox.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

enum class Interruption : std::uint8_t { kStop, kKillWorker, kKillServer, kKillBoth, kStopServer };

class ExactResume : public Sandbox, public testing::WithParamInterface<std::tuple<int, bool>> {
 protected:
  void Interrupt(const std::string& run, Interruption how) {
    const pid_t worker = WorkerOf(run);
    if (how == Interruption::kStop) {
      Ok({"stop", run});
      Ok({"resume", run});
    }
    if (how == Interruption::kStopServer) Ok({"server", "stop"});
    if (how == Interruption::kKillWorker || how == Interruption::kKillBoth) kill(worker, SIGKILL);
    if (how == Interruption::kKillServer || how == Interruption::kKillBoth) KillServer();
    Await("the worker's end", [&] { return !IsAlive(worker); });
    Ok({"server", "start"});
  }

  // Each attempt ran on from its snapshot, and ran no step twice.
  void ExpectOnlyRemainingSteps(const v1::Run& run, bool loses_steps) {
    v1::ReadMetricsRequest request;
    request.set_run(std::to_string(run.id()));
    request.add_names("train/loss");
    request.set_include_superseded(true);
    std::map<int64_t, std::vector<int64_t>> steps;
    client_.ReadMetrics(request, [&](const v1::Series& series) {
      auto& taken = steps[series.attempt()];
      taken.insert(taken.end(), series.steps().begin(), series.steps().end());
    });
    int64_t previous_end = 0;
    bool mid_epoch = false;
    for (const v1::Attempt& attempt : run.attempts()) {
      const int64_t start = attempt.plan().start_step();
      EXPECT_EQ(start > 0, attempt.number() > 1);
      EXPECT_GE(start, loses_steps ? previous_end - kSnapshotSteps : previous_end);
      std::vector<int64_t> expected(attempt.end_step() - start);
      std::iota(expected.begin(), expected.end(), start + 1);
      EXPECT_TRUE(steps[attempt.number()] == expected) << "attempt " << attempt.number();
      mid_epoch = mid_epoch || start % attempt.plan().steps_per_epoch() != 0;
      previous_end = attempt.end_step();
    }
    EXPECT_TRUE(mid_epoch);
  }

  static constexpr int64_t kSnapshotSteps = 97;
};

TEST_P(ExactResume, EndsWithTheSameBitsAsARunThatNeverStopped) {
  const auto [threads, kills] = GetParam();
  // Wide enough for the second thread to have work.
  std::vector<std::string> overrides = {
      fmt::format("resources.threads={}", threads),
      fmt::format("checkpoint.every_steps={}", kSnapshotSteps),
      "model.trunk=[{dense: 256}, batch_norm, relu, {dropout: 0.2}, {dense: 256}, relu]",
      "data.generator.spirals.rows=8000", "train.batch_size=128",
      // The end is set after the last interruption, so that a slow machine cannot miss one.
      kEndless};
  const std::string run = Submit(overrides);
  using enum Interruption;
  const std::vector<Interruption> plan =
      kills ? std::vector{kKillWorker, kKillServer, kKillBoth} : std::vector{kStop, kStopServer};
  std::mt19937 random(2 * threads + static_cast<int>(kills));
  int64_t attempt = 1;
  for (const Interruption how : plan) {
    const int64_t start = AwaitAttempt(run, attempt++).plan().start_step();
    AwaitStep(run, start + kSnapshotSteps + 1 + static_cast<int64_t>(random() % 200));
    Interrupt(run, how);
  }
  AwaitStep(run, AwaitAttempt(run, attempt).plan().start_step() + 1);
  Ok({"stop", run});
  overrides.back() = fmt::format("train.steps={}", client_.Get(run).step() + 150);
  Ok({"resume", run, overrides.back()});
  const std::string twin = Train(overrides);
  Ok({"wait", run});

  ASSERT_EQ(client_.Get(twin).attempts_size(), 1);
  ASSERT_EQ(client_.Get(run).attempts_size(), attempt + 1);
  ExpectOnlyRemainingSteps(client_.Get(run), kills);
  ExpectTwins(run, twin);
}

INSTANTIATE_TEST_SUITE_P(Threads, ExactResume,
                         testing::Combine(testing::Values(1, 2), testing::Bool()),
                         [](const auto& test) {
                           return fmt::format("{}_{}", std::get<0>(test.param),
                                              std::get<1>(test.param) ? "killed" : "stopped");
                         });

}  // namespace
}  // namespace reprise
