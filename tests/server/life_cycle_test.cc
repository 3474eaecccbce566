#include "core/spec/load.h"
#include "server/runs/submit.h"
#include "tests/server/store_fixture.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

using LifeCycleTest = StoreTest;

TEST_F(LifeCycleTest, OnlyCrashesInARowWithoutProgressCount) {
  const int64_t id = SubmitSpirals(store_);
  const auto attempt = [&](int64_t steps, AttemptEnd::Kind end) {
    ScriptedAttempt next(store_, id);
    next.Start();
    next.Log(std::vector<double>(steps, 1));
    next.End(end);
    return RunNow(id).state();
  };
  for (int64_t reach = 1; reach <= 2; ++reach) {
    EXPECT_EQ(attempt(reach, AttemptEnd::kCrashed), v1::RUN_STATE_QUEUED);
    for (int i = 1; i < kMostFailures; ++i) {
      EXPECT_EQ(attempt(reach, AttemptEnd::kCrashed), v1::RUN_STATE_QUEUED);
      EXPECT_EQ(attempt(reach, AttemptEnd::kInterrupted), v1::RUN_STATE_QUEUED);
    }
  }
  EXPECT_EQ(attempt(2, AttemptEnd::kCrashed), v1::RUN_STATE_FAILED);
  EXPECT_THAT(RunNow(id).error(), HasSubstr("5 attempts in a row"));

  ResumeFrom(id);
  EXPECT_FALSE(RunNow(id).has_error());
  EXPECT_EQ(attempt(0, AttemptEnd::kCrashed), v1::RUN_STATE_QUEUED);
}

TEST_F(LifeCycleTest, TimeLimitsCountOnlyWithoutProgress) {
  const int64_t id = SubmitSpirals(store_);
  for (int64_t reach = 1; reach <= 2 * kMostFailures; ++reach) {
    ScriptedAttempt(store_, id).End(AttemptEnd::kOutOfTime);
    ScriptedAttempt next(store_, id);
    next.Start();
    next.Log(std::vector<double>(reach, 1));
    next.End(AttemptEnd::kOutOfTime);
  }
  for (int i = 0; i < kMostFailures; ++i) ScriptedAttempt(store_, id).End(AttemptEnd::kOutOfTime);
  EXPECT_EQ(RunNow(id).state(), v1::RUN_STATE_STOPPED);
}

TEST_F(LifeCycleTest, AReplacedAttemptCanChangeNothing) {
  const int64_t id = SubmitSpirals(store_);
  ScriptedAttempt stale(store_, id);
  stale.Start();
  stale.End(AttemptEnd::kInterrupted);
  ScriptedAttempt successor(store_, id);
  successor.Start();
  successor.Log({1});
  EXPECT_TRUE(Refuses(Code::kUnauthenticated, "token", [&] { stale.Log({2}); }));
  EXPECT_TRUE(Refuses(Code::kUnauthenticated, "token", [&] { stale.Snapshot(); }));
  stale.End(AttemptEnd::kFailed);
  EXPECT_EQ(RunNow(id).state(), v1::RUN_STATE_RUNNING);
  EXPECT_THAT(Values(store_, id, /*include_superseded=*/true), ElementsAre(1));
  EXPECT_EQ(Count("chunks"), 0);
}

TEST_F(LifeCycleTest, AnAttemptThatFailsToStartSupersedesNothing) {
  const int64_t id = SubmitSpirals(store_);
  ScriptedAttempt first(store_, id);
  first.Start();
  first.Log({1, 2});
  first.End(AttemptEnd::kCrashed);
  ScriptedAttempt(store_, id).End(AttemptEnd::kFailed);
  EXPECT_THAT(Values(store_, id), ElementsAre(1, 2));
}

TEST_F(LifeCycleTest, AResumeOnAnotherPlatformIsMarkedInexact) {
  const int64_t id = SubmitSpirals(store_);
  for (const std::string platform : {"AVX-512", "AVX-512", "AVX2"}) {
    ScriptedAttempt attempt(store_, id);
    attempt.Start(platform);
    attempt.Log({1});
    attempt.Snapshot();
    attempt.End(AttemptEnd::kInterrupted);
    EXPECT_EQ(RunNow(id).inexact(), platform == "AVX2");
  }
}

TEST_F(LifeCycleTest, IllegalChangesAreRefused) {
  const int64_t id = SubmitSpirals(store_);
  EXPECT_TRUE(Refuses(Code::kFailedPrecondition, "is queued", [&] { ResumeFrom(id); }));
  EXPECT_TRUE(Refuses(Code::kFailedPrecondition, "is queued", [&] { Delete(store_, "1"); }));
  EXPECT_TRUE(Refuses(Code::kFailedPrecondition, "not deleted", [&] { Restore(store_, "1"); }));
  EXPECT_EQ(Stop(store_, "spirals").state(), v1::RUN_STATE_STOPPED);
  EXPECT_EQ(Stop(store_, "spirals").state(), v1::RUN_STATE_STOPPED);
  EXPECT_EQ(BeginAttempt(store_, id), std::nullopt);
  SubmitSpirals(store_);
  EXPECT_TRUE(Refuses(Code::kInvalidArgument, "2, 1", [&] { Stop(store_, "spirals"); }));
  EXPECT_TRUE(Refuses(Code::kInvalidArgument, "2 cores",
                      [&] { SubmitSpirals(store_, {"resources.threads=3"}); }));
  EXPECT_TRUE(Refuses(Code::kInvalidArgument, "model.transfer: run 2 has no snapshot", [&] {
    SubmitSpirals(store_, {"model.transfer=[{run: 2, layers: first}]"});
  }));
  EXPECT_EQ(Count("runs"), 2);
}

TEST_F(LifeCycleTest, AFileThatChangesInTheQueueFailsTheRunAtItsStart) {
  folder_.Write("table.csv", TableCsv(50));
  v1::SubmitRunRequest request;
  *request.mutable_spec() = LoadSpec(folder_.Write("table.yaml", kTableSpec), {});
  const int64_t id = Submit(store_, request, {.cores = 1});
  folder_.Write("table.csv", TableCsv(60));
  EXPECT_TRUE(Refuses(Code::kFailedPrecondition, "table.csv has changed",
                      [&] { ScriptedAttempt(store_, id).Start(); }));
  EXPECT_EQ(RunNow(id).state(), v1::RUN_STATE_FAILED);
  ResumeFrom(id);
  EXPECT_EQ(ScriptedAttempt(store_, id).start_step(), 0);
}

}  // namespace
}  // namespace reprise
