#include <cmath>
#include <set>

#include "common/rpc/rung.h"
#include "core/spec/load.h"
#include "server/runs/upkeep.h"
#include "server/store/queue_table.h"
#include "server/sweeps/asha.h"
#include "server/sweeps/expand.h"
#include "server/sweeps/leaderboard.h"
#include "tests/server/store_fixture.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

v1::SweepPlan PlanOf(const std::vector<std::string>& parameters, int64_t trials = 0) {
  static const v1::JobSpec spec = ParseSpec(kSpiralsSpec);
  v1::SweepPlan plan;
  *plan.mutable_spec() = spec;
  if (trials > 0) plan.set_trials(trials);
  for (const std::string& text : parameters) {
    v1::SweepParameter& parameter = *plan.add_parameters();
    parameter.set_key(text.substr(0, text.find('=')));
    parameter.set_values(text.substr(text.find('=') + 1));
  }
  return plan;
}

std::vector<v1::JobSpec> SpecsOf(const v1::SweepPlan& plan) {
  std::vector<v1::JobSpec> specs;
  for (const RunRecord& draft : Expand(plan, {.cores = 2}).drafts)
    specs.push_back(draft.run.spec());
  return specs;
}

TEST(Expanding, ValuesReadAsOverridesDo) {
  const Expansion sweep =
      Expand(PlanOf({"optimizer.lr=choice(1E-3)", "train.steps=choice(1e4)",
                     R"x(experiment=choice(no, 010, 'a, b''s', it's, "\","))x",
                     "model.trunk=choice([{dense: 4}, relu])", "model.trunk.0.dense=range(5,6)"}),
             {});
  std::vector<std::string> experiments;
  experiments.reserve(sweep.drafts.size());
  for (const RunRecord& draft : sweep.drafts) experiments.push_back(draft.run.experiment());
  EXPECT_THAT(experiments, ElementsAre("no", "010", "a, b's", "it's", "\","));
  const v1::JobSpec& spec = sweep.drafts[1].run.spec();
  EXPECT_EQ(spec.optimizer().lr(), 0.001);
  EXPECT_EQ(spec.train().steps(), 10000);
  EXPECT_EQ(spec.model().trunk(0).dense().units(), 5);
  EXPECT_EQ(spec.name(), "spirals-2");
  EXPECT_EQ(sweep.trials[1].values(0).number(), 0.001);
  EXPECT_EQ(sweep.trials[1].values(2).text(), "010");
}

TEST(Expanding, FaultsAreNamed) {
  const std::vector<std::pair<std::vector<std::string>, const char*>> cases = {
      {{"optimizer.lrr=choice(1,2)"}, "did you mean `lr`"},
      {{"optimizer.lr=logunifrom(1,2)"}, "did you mean `loguniform`"},
      {{"optimizer.lr=choice(1e-3,0.001)"}, "the same value"},
      {{"optimizer.lr=choice(0.1,-1)"}, "trial 2 (optimizer.lr=-1)"},
      {{"optimizer.lr=choice(1,)"}, "a value is missing"},
      {{"optimizer.lr=choice(1,2"}, "between ( and )"},
      {{"model.trunk=choice([relu)"}, "do not pair up"},
      {{"optimizer.lr=uniform(2,1)"}, "the lower first"},
      {{"optimizer.lr=loguniform(0,1)"}, "above 0"},
      {{"optimizer.lr=uniform(0.1,1)"}, "--trials"},
      {{"train.batch_size=uniform(1.5,9)"}, "a whole number"},
      {{"experiment=uniform(1,9)"}, "takes no number"},
      {{"seed=range(0,1e15)"}, "over 10000 values"},
      {{"seed=range(0,200)", "train.steps=range(1,200)"}, "the grid has over"},
      {{"seed=choice(1)", "seed=choice(2)"}, "would undo"},
      {{"resources.threads=choice(1,3)"}, "2 cores"},
      {{"data.validation_fraction=choice(0.1,0)"}, "can be ranked"},
      {{}, "from 1 to 32 keys"}};
  for (const auto& [parameters, words] : cases)
    EXPECT_TRUE(Refuses(Code::kInvalidArgument, words, [&] { SpecsOf(PlanOf(parameters)); }));
  v1::SweepPlan plan = PlanOf({"seed=choice(1)"});
  plan.set_metric("test/loss");
  EXPECT_TRUE(Refuses(Code::kInvalidArgument, "val/accuracy", [&] { SpecsOf(plan); }));
}

TEST(Expanding, DrawsAreSeededSpreadAndNeverRepeat) {
  const auto rates = [](const v1::SweepPlan& plan) {
    std::vector<double> values;
    for (const v1::JobSpec& spec : SpecsOf(plan)) values.push_back(spec.optimizer().lr());
    return values;
  };
  v1::SweepPlan plan = PlanOf({"optimizer.lr=loguniform(1e-4,1e-1)"}, 300);
  const std::vector<double> drawn = rates(plan);
  EXPECT_EQ(std::set(drawn.begin(), drawn.end()).size(), 300);
  for (const double decade : {1e-4, 1e-3, 1e-2}) {
    const auto within = [&](double rate) { return rate >= decade && rate <= 10 * decade; };
    EXPECT_NEAR(std::ranges::count_if(drawn, within), 100, 25);
  }
  EXPECT_THAT(rates(PlanOf({"seed=choice(1,2)", "optimizer.lr=loguniform(1e-4,1e-1)"}, 2)),
              ElementsAre(drawn[0], drawn[1]));
  plan.set_seed(1);
  EXPECT_NE(rates(plan)[0], drawn[0]);

  std::multiset<int64_t> sizes;
  for (const v1::JobSpec& spec : SpecsOf(PlanOf({"train.batch_size=loguniform(2,5)"}, 9)))
    sizes.insert(spec.train().batch_size());
  EXPECT_THAT(sizes, ElementsAre(2, 3, 4, 5));
}

TEST(Rungs, AreRisingEvaluationsBeforeTheEnd) {
  EXPECT_TRUE(Holds(500, [] {
    v1::Asha asha;
    asha.set_reduction(*rc::gen::inRange(2, 6));
    asha.set_rungs(*rc::gen::inRange(1, 7));
    v1::TrainSpec train;
    train.set_steps(*rc::gen::inRange(1, 5000));
    const int64_t epoch = *rc::gen::inRange(1, 60);
    int64_t last = 0;
    for (int64_t number = 1; number <= asha.rungs(); ++number) {
      const int64_t step = PauseStep(RungOf(asha, number), train, epoch).value_or(0);
      RC_ASSERT(step == 0 || (step > last && step < train.steps() && step % epoch == 0));
      last = step == 0 ? train.steps() : step;
    }
  }));
}

// Nine trials of 90 steps, with rungs at 10 and 30. A trial's loss is its quality, at every step.
class Halving : public StoreTest {
 protected:
  int64_t Create() {
    v1::CreateSweepRequest request;
    *request.mutable_plan() = PlanOf({"seed=range(0,9)"});
    request.mutable_plan()->mutable_spec()->mutable_train()->set_epochs(9);
    request.mutable_plan()->mutable_asha();
    return CreateSweep(store_, request, {});
  }

  std::optional<int64_t> Next() {
    const auto ready = store_.Read([](Connection& db) { return ReadyRuns(db, 1); });
    return ready.empty() ? std::nullopt : std::optional(ready[0].turn.run_id);
  }

  // Trains as far as the server says, and stores a snapshot there. Returns whether that is the end.
  static bool Advance(ScriptedAttempt& attempt, double loss) {
    const worker::v1::Assignment& work = attempt.work().assignment;
    const int64_t end = PauseStep(work.training().pause(), work.spec().train(), 10).value_or(90);
    attempt.Start();
    attempt.Log(std::vector(end - attempt.step(), loss), "val/loss");
    attempt.Snapshot(end);
    return end == 90;
  }

  void Play(int64_t id, double loss, AttemptEnd::Kind pause = AttemptEnd::kInterrupted) {
    ScriptedAttempt attempt(store_, id);
    attempt.End(Advance(attempt, loss) ? AttemptEnd::kFinished : pause);
  }

  v1::GetSweepResponse Board(int64_t sweep = 1) {
    v1::GetSweepRequest request;
    request.set_sweep(sweep);
    return store_.Read([&](Connection& db) { return GetSweep(db, request); });
  }
};

TEST_F(Halving, PromotesTheBestThirdAsResultsComeAndBeforeNewTrials) {
  Create();
  std::vector<int64_t> order;
  while (const auto id = Next()) Play(order.emplace_back(*id), static_cast<double>(*id));
  EXPECT_THAT(order, ElementsAre(1, 2, 3, 1, 4, 5, 6, 2, 7, 8, 9, 3, 1));
  const v1::Sweep sweep = Board().sweep();
  EXPECT_EQ(sweep.state(), v1::RUN_STATE_SUCCEEDED);
  EXPECT_EQ(sweep.steps(), 90 + 2 * 30 + 6 * 10);
  EXPECT_EQ(sweep.steps() + sweep.saved_steps(), 9 * 90);
  EXPECT_THAT(sweep.best().rung_values(), ElementsAre(1, 1));
  EXPECT_TRUE(Refuses(Code::kFailedPrecondition, "no trial", [&] { ResumeSweep(store_, 1); }));

  ResumeFrom(9);
  Play(9, 0.5);
  EXPECT_EQ(Board().sweep().best().step(), 90);
  for (int id = 1; id <= 9; ++id) Delete(store_, std::to_string(id));
  CollectGarbage(store_);
  EXPECT_EQ(Count("sweeps"), 0);
}

TEST_F(Halving, AStopJustAtTheRungNeitherRepeatsNorSkipsIt) {
  Create();
  Play(1, 3);
  Play(2, 2);
  ScriptedAttempt third(store_, 3);
  EXPECT_THAT(StopSweep(store_, 1), ElementsAre(3));
  EXPECT_EQ(Board().sweep().state(), v1::RUN_STATE_STOPPING);
  Advance(third, 1);
  third.End(AttemptEnd::kInterrupted);
  EXPECT_EQ(Board().sweep().state(), v1::RUN_STATE_STOPPED);
  EXPECT_EQ(Next(), std::nullopt);
  ResumeSweep(store_, 1);
  EXPECT_EQ(Next(), 3);
  EXPECT_EQ(RunNow(3).trial().rung().number(), 2);
}

TEST_F(Halving, ATrialThatWasStoppedWhilePausedStaysStopped) {
  Create();
  Play(1, 1);
  Stop(store_, "1");
  while (const auto id = Next()) Play(*id, static_cast<double>(*id));
  EXPECT_EQ(RunNow(1).step(), 10);
  EXPECT_EQ(RunNow(2).state(), v1::RUN_STATE_SUCCEEDED);
}

TEST_F(Halving, ATrialThatEndsBeforeItBeginsLeavesNoSweepWithoutAWinner) {
  for (const bool refused : {false, true}) {
    const int64_t sweep = Create();
    const int64_t first = 9 * sweep - 8;
    Play(first, 1);
    for (int64_t id = first + 1; id <= 9 * sweep; ++id) {
      if (refused) FailQueued(store_, id, "Slurm refused the job");
      Stop(store_, std::to_string(id));
    }
    while (const auto id = Next()) Play(*id, 1);
    EXPECT_EQ(RunNow(first).state(), v1::RUN_STATE_SUCCEEDED);
  }
}

TEST_F(Halving, NoFailureWinsOrKeepsTheBestSoundTrialFromFinishing) {
  EXPECT_TRUE(Holds(25, [&] {
    const int64_t sweep = Create();
    const auto qualities =
        *rc::gen::unique<std::vector<int>>(9, rc::gen::resize(100, rc::gen::inRange(1, 1000)));
    // The attempt in which each diverges, if it gets that far.
    auto lives = *rc::gen::container<std::vector<int>>(9, rc::gen::element(1, 2, 3, 9, 9));
    while (const auto id = Next()) {
      const int64_t trial = (*id - 1) % 9;
      if (--lives[trial] == 0) {
        ScriptedAttempt(store_, *id).End(AttemptEnd::kFailed);
      } else {
        Play(*id, qualities[trial],
             *rc::gen::element(AttemptEnd::kInterrupted, AttemptEnd::kCrashed));
      }
      if (Next() && *rc::gen::inRange(0, 8) == 7) {
        StopSweep(store_, sweep);
        ResumeSweep(store_, sweep);
      }
    }
    int best = 0;
    for (int i = 0; i < 9; ++i) {
      if (lives[i] > 0 && (best == 0 || qualities[i] < best)) best = qualities[i];
    }
    const v1::Sweep result = Board(sweep).sweep();
    RC_ASSERT(result.state() == (best > 0 ? v1::RUN_STATE_SUCCEEDED : v1::RUN_STATE_FAILED));
    RC_ASSERT(result.best().value() == best);
    RC_ASSERT(best == 0 || result.best().state() == v1::RUN_STATE_SUCCEEDED);
  }));
}

TEST_F(Halving, AValueThatIsNotFiniteIsNeverRankedOrPromoted) {
  Create();
  while (const auto id = Next()) Play(*id, *id == 5 ? 7 : *id % 2 == 0 ? NAN : -INFINITY);
  const v1::GetSweepResponse board = Board();
  EXPECT_EQ(board.sweep().best().run_id(), 5);
  EXPECT_EQ(board.sweep().steps(), 90 + 8 * 10);
  EXPECT_FALSE(board.trials(1).has_rank());
}

}  // namespace
}  // namespace reprise
