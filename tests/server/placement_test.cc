#include "common/rpc/protocol.h"
#include "core/spec/load.h"
#include "server/queue/survey.h"
#include "server/runs/labels.h"
#include "server/runs/submit.h"
#include "server/runs/upkeep.h"
#include "tests/server/store_fixture.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

class PlacementTest : public StoreTest {
 protected:
  int64_t SubmitAfter(const std::vector<int64_t>& after,
                      const std::vector<std::string>& overrides = {}) {
    v1::SubmitRunRequest request;
    *request.mutable_spec() = spec_;
    ApplyOverrides(*request.mutable_spec(), overrides);
    for (const int64_t id : after) request.mutable_placement()->add_after(std::to_string(id));
    return Submit(store_, request, capacity_);
  }

  void Finish(int64_t id, AttemptEnd::Kind end = AttemptEnd::kFinished) {
    ScriptedAttempt attempt(store_, id);
    attempt.Start();
    attempt.Log({1, 2, 3});
    attempt.Snapshot(attempt.step(), fmt::format("weights at {}", attempt.step()));
    attempt.End(end);
  }

  std::vector<int64_t> Ready() {
    std::vector<int64_t> ids;
    for (const Claim& claim :
         store_.Read([&](Connection& db) { return SurveyQueue(db, capacity_, {}).ready; })) {
      ids.push_back(claim.turn.run_id);
    }
    return ids;
  }

  const v1::JobSpec spec_ = ParseSpec(kSpiralsSpec);
  Capacity capacity_{.cores = 2, .memory_mb = 4096, .gpus = 0};
};

TEST_F(PlacementTest, ARunWaitsUntilAllItsDependenciesHaveSucceeded) {
  const int64_t last = SubmitAfter({SubmitAfter({}), SubmitAfter({})});
  Finish(1);
  Stop(store_, "2");
  EXPECT_THAT(Ready(), testing::IsEmpty());
  Stop(store_, std::to_string(last));
  ResumeFrom(last);
  ResumeFrom(2);
  EXPECT_THAT(Ready(), ElementsAre(2));
  Finish(2);
  EXPECT_THAT(Ready(), ElementsAre(last));
  EXPECT_TRUE(RunNow(SubmitAfter({1})).after().empty());
}

TEST_F(PlacementTest, AFailureOrADeletionFailsTheWholeChain) {
  int64_t last = SubmitAfter({});
  for (int i = 0; i < 20; ++i) last = SubmitAfter({last});
  Finish(1, AttemptEnd::kFailed);
  EXPECT_THAT(RunNow(last).error(), HasSubstr("run 20, for which it waited, has failed"));
  EXPECT_TRUE(Refuses(Code::kFailedPrecondition, "has failed", [&] { SubmitAfter({1}); }));
  EXPECT_TRUE(Refuses(Code::kFailedPrecondition, "--no-after", [&] { ResumeFrom(2); }));

  ResumeFrom(1);
  ResumeFrom(2);
  Stop(store_, "1");
  Delete(store_, "1");
  EXPECT_THAT(RunNow(2).error(), HasSubstr("is deleted"));
  v1::ResumeRunRequest request;
  request.set_run("2");
  request.set_forget_after(true);
  Resume(store_, request, capacity_);
  EXPECT_THAT(Ready(), ElementsAre(2));
}

TEST_F(PlacementTest, ACircleIsRefused) {
  SubmitAfter({SubmitAfter({SubmitAfter({})})});
  Stop(store_, "1");
  for (const char* other : {"1", "3"}) {
    v1::ResumeRunRequest request;
    request.set_run("1");
    request.mutable_placement()->add_after(other);
    EXPECT_TRUE(Refuses(Code::kInvalidArgument, "wait for itself",
                        [&] { Resume(store_, request, capacity_); }));
  }
}

TEST_F(PlacementTest, ARunThatWaitsForItsSourceTakesTheFinishedWeights) {
  const int64_t source = SubmitAfter({});
  Finish(source, AttemptEnd::kInterrupted);
  const int64_t transfer = SubmitAfter({source}, {"model.transfer=[{run: 1, layers: first}]"});
  const auto fork_from = [&](const char* checkpoint) {
    v1::ForkRunRequest request;
    request.set_run("1");
    request.set_checkpoint(checkpoint);
    *request.mutable_spec() = spec_;
    request.mutable_placement()->add_after("1");
    return Fork(store_, request, capacity_);
  };
  const int64_t fork = fork_from("latest");
  const int64_t mistaken = fork_from("77");
  Finish(source);
  EXPECT_EQ(RunNow(source).state(), v1::RUN_STATE_SUCCEEDED);
  EXPECT_THAT(RunNow(mistaken).error(), HasSubstr("no snapshot `77`"));
  Delete(store_, "1");
  CollectGarbage(store_);
  EXPECT_EQ(RunNow(fork).parent().step(), 6);
  EXPECT_EQ(BytesOf(store_, ScriptedAttempt(store_, fork).work().inputs.at(kParentInput)),
            "weights at 6");
  EXPECT_EQ(BytesOf(store_, ScriptedAttempt(store_, transfer).work().inputs.at(TransferInput(0))),
            "weights at 6");
}

TEST_F(PlacementTest, WhatCanNeverFitIsRefused) {
  const auto refuses = [&](const char* words, const std::vector<std::string>& overrides) {
    return Refuses(Code::kInvalidArgument, words, [&] { SubmitAfter({}, overrides); });
  };
  EXPECT_TRUE(refuses("server's 4 GiB", {"resources.memory_gb=4.01"}));
  EXPECT_TRUE(refuses("has 0 GPUs", {"resources.gpus=1"}));
  EXPECT_TRUE(refuses("has 0 GPUs", {"resources.device=cuda"}));
  capacity_.gpus = 2;
  EXPECT_TRUE(refuses("has 2 GPUs", {"resources.device=cuda:2"}));
  EXPECT_TRUE(refuses("does not go with", {"resources.device=cpu", "resources.gpus=1"}));
  EXPECT_TRUE(refuses("does not go with", {"resources.device=cuda", "resources.gpus=0"}));
  EXPECT_EQ(Count("runs"), 0);
  EXPECT_EQ(RunNow(SubmitAfter({})).spec().resources().gpus(), 1);
  EXPECT_EQ(RunNow(SubmitAfter({}, {"train.precision=bf16"})).spec().resources().gpus(), 0);
  const ScriptedAttempt named(store_, SubmitAfter({}, {"resources.device=cuda:1"}));
  EXPECT_EQ(named.work().assignment.spec().resources().device(), "cuda");
}

TEST_F(PlacementTest, PagesGiveTheQueueInOrder) {
  std::vector<std::pair<int64_t, int64_t>> expected;
  for (int i = 0; i < 30; ++i) {
    v1::UpdateRunRequest request;
    request.set_run(std::to_string(SubmitAfter({})));
    request.set_priority(i * 7 % 5 - 2);
    expected.emplace_back(-UpdateRun(store_, request).run().priority(), i + 1);
  }
  std::ranges::sort(expected);
  std::vector<std::pair<int64_t, int64_t>> listed;
  v1::ListQueueRequest request;
  request.set_page_size(4);
  do {
    const auto page =
        store_.Read([&](Connection& db) { return ListQueue(db, request, capacity_, {}); });
    for (const v1::QueueEntry& entry : page.entries()) {
      listed.emplace_back(-entry.priority(), entry.run_id());
      EXPECT_EQ(entry.position(), listed.size());
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_EQ(listed, expected);
}

}  // namespace
}  // namespace reprise
