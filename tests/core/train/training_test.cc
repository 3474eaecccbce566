#include <algorithm>
#include <cmath>

#include "core/train/generate.h"
#include "tests/core/support/cases.h"
#include "tests/core/support/recorder.h"

namespace reprise::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

TEST(Training, LearnsAndReportsEveryStep) {
  const Recorder run = Trained(CaseSpec("spirals", "[{dense: 64}, relu, {dense: 64}, relu]",
                                        {"data.generator.spirals=640", "train.batch_size=32",
                                         "train.epochs=30", "optimizer.lr=0.01"}));
  EXPECT_GT(run.Last("test/accuracy"), 0.97);
  for (const char* name : {"train/loss", "train/accuracy", "lr"}) {
    EXPECT_EQ(run.metrics.at(name).size(), 600) << name;
    EXPECT_EQ(run.metrics.at(name).begin()->first, 1) << name;
  }
  EXPECT_EQ(run.metrics.at("val/loss").size(), 30);
  double last_epoch = 0;
  for (int64_t step = 581; step <= 600; ++step) last_epoch += run.metrics.at("train/loss").at(step);
  EXPECT_NEAR(run.Last("train/epoch_loss"), last_epoch / 20, 1e-9);
  EXPECT_GT(run.system.at("system/epoch_seconds_mean"), 0);
}

TEST(Training, TestsTheBestSnapshotNotTheLast) {
  const Recorder run =
      Trained(CaseSpec("table", "[{dense: 64}]",
                       {"optimizer.lr=0.2", "train.epochs=30", "train.test_each_evaluation=true"}));
  const int64_t best = run.best().summary.step();
  ASSERT_LT(best, run.latest().summary.step());
  EXPECT_EQ(best, std::ranges::min_element(run.metrics.at("val/loss"), {}, [](auto point) {
                    return point.second;
                  })->first);
  EXPECT_EQ(run.Last("test/loss"), run.metrics.at("test/loss").at(best));
}

TEST(Training, OnlyAStrictGainCounts) {
  const Recorder run =
      Trained(CaseSpec("spirals", "", {"optimizer.lr=0", "train.monitor=val/accuracy"}));
  EXPECT_EQ(run.best().summary.epoch(), 1);
}

TEST(Training, SnapshotsByStepsAndByTime) {
  const std::vector<std::string> base{"train.steps=7", "data.validation_fraction=0"};
  v1::JobSpec spec = CaseSpec("spirals", "", base);
  spec.mutable_checkpoint()->set_every_steps(3);
  EXPECT_THAT(Trained(spec).snapshots, ElementsAre(Key(3), Key(6), Key(7)));
  spec.mutable_checkpoint()->set_every_seconds(1e-12);
  EXPECT_EQ(Trained(spec).snapshots.size(), 7);
}

TEST(Training, StopsAtAGoalOrATimeLimit) {
  Recorder goal(CaseSpec("spirals", "", {"train.goal=100"}));
  EXPECT_THAT(goal.Run().reason, HasSubstr("goal"));
  EXPECT_EQ(goal.latest().summary.epoch(), 1);
  Recorder timed(CaseSpec("spirals", "", {"train.max_seconds=1e-9"}));
  EXPECT_THAT(timed.Run().reason, HasSubstr("time limit"));
  EXPECT_THAT(timed.metrics.at("test/loss"), ElementsAre(Key(1)));
}

TEST(Training, AnExtensionRenewsThePatience) {
  Recorder run = Trained(
      CaseSpec("spirals", "", {"optimizer.lr=0", "train.epochs=50", "train.early_stopping=1"}));
  EXPECT_EQ(run.latest().summary.epoch(), 3);
  run.job.extensions = 1;
  run.Run();
  EXPECT_EQ(run.latest().summary.epoch(), 5);
}

TEST(Training, DivergenceKeepsThePointAndTheBest) {
  Recorder run(
      CaseSpec("table", "[{dense: 8}, {dense: 8}]",
               {"optimizer={algorithm: sgd, schedule: {gate: {num_iter: 7, multiplier_2: 1e9}}}"}));
  EXPECT_THAT([&] { run.Run(); }, FailsWith("at step", "lower optimizer.lr"));
  EXPECT_FALSE(std::isfinite(run.Last("train/loss")));
  EXPECT_THAT(run.snapshots, ElementsAre(Key(run.plan.steps_per_epoch())));
}

TEST(Training, AccumulationEqualsOneLargeBatch) {
  for (const auto& [data, layers] :
       {std::pair{"table", "[{dense: 4}]"}, std::pair{"ids", ""}, std::pair{"steps", ""}}) {
    const Recorder large =
        Trained(CaseSpec(data, layers, {"train.batch_size=12", "optimizer.lr=0.05"}));
    const Recorder split = Trained(
        CaseSpec(data, layers, {"train.batch_size=4", "train.accumulate=3", "optimizer.lr=0.05"}));
    for (const auto& [step, loss] : large.metrics.at("train/loss")) {
      EXPECT_NEAR(split.metrics.at("train/loss").at(step), loss, 1e-4) << data << " at " << step;
    }
  }
}

TEST(Training, TheSeedDecidesTheRun) {
  const auto weights = [](const char* seed) {
    return Recorder::Weights(Trained(CaseSpec("spirals", "", {seed})).latest(), "arm.weight");
  };
  EXPECT_EQ(weights("seed=1"), weights("seed=1"));
  EXPECT_NE(weights("seed=1"), weights("seed=2"));
}

TEST(Training, ExplainsWhatDoesNotFit) {
  const auto train = [](const char* data, const char* layers,
                        const std::vector<std::string>& overrides = {}) {
    return [=] { Trained(CaseSpec(data, layers, overrides)); };
  };
  EXPECT_THAT(train("spirals", "[{name: odd, conv: 3}]"),
              FailsWith("\"odd\"", "a sequence or an image", "a vector of 2"));
  EXPECT_THAT(train("images", "[{conv: 3}]"), FailsWith("an image of 9 × 11 × 3", "flatten"));
  EXPECT_THAT(train("spirals", "[{residual: [{dense: 3}]}]"),
              FailsWith("a vector of 3", "a vector of 2"));
  EXPECT_THAT(train("ragged", "[flatten]"), FailsWith("fixed length"));
  EXPECT_THAT(train("spirals", "[{dense: 1e6}, {dense: 1e6}]"),
              FailsWith("1e+12 weights", "the limit is"));
  EXPECT_THAT(train("spirals", "", {"resources.device=cuda:99"}),
              FailsWith("cuda:99", "GPUs here"));
  EXPECT_THAT(train("spirals", "", {"model.freeze=dense1.wieght"}),
              FailsWith("matches no weights", "dense1.weight"));
}

TEST(LanguageModel, LearnsACycleAndContinuesIt) {
  const Scratch scratch;
  std::string cycle;
  for (int i = 0; i < 300; ++i) cycle += "abé\n";
  for (const char* layers :
       {"[{lstm: 8}]",
        "[{embedding: 8}, positions, {transformer: {heads: 2, hidden: 8, causal: true}}]"}) {
    const Recorder run =
        Trained(CaseSpec("text", layers,
                         {"data.train=" + scratch.Write("cycle.txt", cycle), "optimizer.lr=0.03",
                          "train.samples={every_epochs: 3, length: 8}"}));
    EXPECT_NEAR(run.Last("val/perplexity"), std::exp(run.Last("val/loss")), 1e-6);
    ASSERT_EQ(run.reports.size(), 1);
    EXPECT_THAT(run.reports.begin()->second,
                testing::AllOf(HasSubstr("perplexity 1.0"), HasSubstr("temperature 0.75"),
                               testing::EndsWith("argmax ---\nabé\nabé\n")));
    const auto generate = [&](const Sampling& sampling) {
      return Generate(run.job.spec, run.best().bytes, sampling);
    };
    EXPECT_EQ(generate({"ab", 10, 0}), "é\nabé\nabé\n");
    EXPECT_EQ(generate({"", 50, 9, 1}), generate({"", 50, 9, 1}));
    EXPECT_NE(generate({"", 50, 9, 1}), generate({"", 50, 9, 2}));
  }
}

}  // namespace
}  // namespace reprise::test
