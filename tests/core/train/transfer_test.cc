#include "core/data/dataset.h"
#include "core/snapshot/export.h"
#include "tests/core/support/cases.h"
#include "tests/core/support/recorder.h"

namespace reprise::test {
namespace {

constexpr const char* kTower =
    "[{name: words, embedding: 4}, {name: norm, batch_norm: {}}, global_pool]";

class Transfer : public testing::Test {
 protected:
  // A run on other words, so that a vocabulary fitted afresh would differ.
  Recorder Child(std::vector<std::string> overrides, const std::string& layers = kTower) {
    std::string rows = "phrase,class\n";
    for (int i = 0; i < 20; ++i) rows += fmt::format("zz b,{}\n", i % 2 == 0);
    overrides.push_back("data.train=" + scratch_.Write("other.csv", rows));
    overrides.emplace_back("model.inputs.0.columns=phrase");
    Recorder child(CaseSpec("words", layers, overrides));
    child.job.transfers = {source_.latest().bytes};
    return child;
  }
  bool Kept(const Recorder& child, const std::string& name) const {
    return Recorder::Weights(child.latest(), name) == Recorder::Weights(source_.latest(), name);
  }
  static std::string Vocabulary(const Recorder& run) {
    return ParseSnapshot(run.latest().bytes)
        .preprocessing.inputs(0)
        .vocabularies(0)
        .SerializeAsString();
  }

  Scratch scratch_;
  Recorder source_ = Trained(CaseSpec("words", kTower));
};

TEST_F(Transfer, FrozenLayersKeepTheirBitsAndBringTheirVocabulary) {
  const std::string file =
      scratch_.Write("w.safetensors", ExportWeights(source_.latest().bytes, source_.job.spec));
  for (const std::string& source : {std::string("run: 1"), "file: " + file}) {
    Recorder child = Child(
        {fmt::format("model.transfer={{{}, layers: phrase}}", source), "model.freeze=phrase"});
    child.Run();
    for (const char* name :
         {"words.weight", "norm.weight", "norm.running_mean", "norm.running_var"}) {
      EXPECT_TRUE(Kept(child, name)) << name;
    }
    EXPECT_FALSE(Kept(child, "class.weight"));
    EXPECT_EQ(Vocabulary(child), Vocabulary(source_));
  }
}

TEST(ImportedWeights, BringOnlyPreprocessingThatIsWhole) {
  const std::vector<void (*)(v1::Fitted&)> edits{
      [](v1::Fitted& fitted) { fitted.add_mean(0); },
      [](v1::Fitted& fitted) { fitted.add_scale(1); },
      [](v1::Fitted& fitted) { fitted.add_flagged(1000); },
      [](v1::Fitted& fitted) { fitted.add_bins(); },
      [](v1::Fitted& fitted) { fitted.add_vocabularies(); },
      [](v1::Fitted& fitted) { fitted.set_tokens(-1); }};
  for (const auto& [name, found] : DataCases()) {
    SCOPED_TRACE(name);
    const v1::JobSpec spec = CaseSpec(name);
    const v1::Preprocessing whole = LoadDataset(spec, {}, [](std::string_view) {}).preprocessing;
    const auto importing = [&](const v1::Preprocessing& fitted) {
      return [file = ExportWeights(WriteSnapshot({.preprocessing = fitted}), spec)] {
        return ImportWeights(file).preprocessing.SerializeAsString();
      };
    };
    EXPECT_EQ(importing(whole)(), whole.SerializeAsString());
    for (const auto edit : edits) {
      v1::Preprocessing edited = whole;
      edit(*edited.mutable_inputs(0));
      EXPECT_THAT(importing(edited), FailsWith("reprise.preprocessing is damaged"));
    }
  }
}

TEST_F(Transfer, LayersThawAfterTheirEpoch) {
  Recorder child = Child({"model.transfer={run: 1, layers: [words, norm]}",
                          "model.freeze={layers: 'w*', until_epoch: 2}"});
  child.Run(4);
  ASSERT_EQ(child.latest().summary.epoch(), 2);
  EXPECT_TRUE(Kept(child, "words.weight"));
  child.Run(5);
  EXPECT_FALSE(Kept(child, "words.weight"));
}

TEST_F(Transfer, RefusesAMissingNameOrAnotherShape) {
  Recorder renamed = Child({"model.transfer={run: 1, layers: other}"}, "[{name: other, bag: 4}]");
  EXPECT_THAT([&] { renamed.Run(); }, FailsWith("run 1 has no \"other.weight\""));
  Recorder wider = Child({"model.transfer={run: 1, layers: words}"}, "[{name: words, bag: 5}]");
  EXPECT_THAT([&] { wider.Run(); },
              FailsWith("words.weight", ", 5] in the model", ", 4] in the stored"));
  Recorder damaged =
      Child({"model.transfer={layers: words, file: " + scratch_.Write("bad", "0123456789") + "}"});
  EXPECT_THAT([&] { damaged.Run(); }, FailsWith("bad: not a whole safetensors file"));
}

TEST_F(Transfer, AForkStartsAtStepZeroWithTheWeightsAndTheSplit) {
  Recorder fork(CaseSpec("words", kTower, {"seed=9", "model.freeze='*'"}));
  fork.job.parent = source_.latest().bytes;
  fork.Run();
  EXPECT_EQ(fork.plan.start_step(), 0);
  EXPECT_TRUE(Kept(fork, "class.weight"));
  EXPECT_EQ(fork.Last("val/loss"), source_.Last("val/loss"));
}

TEST_F(Transfer, AForkThatKeepsStateEqualsALongerRun) {
  const v1::JobSpec longer = CaseSpec("words", kTower, {"train.epochs=5"});
  Recorder fork(longer);
  fork.snapshots = source_.snapshots;
  fork.job.resume_is_inherited = true;
  fork.Run();
  EXPECT_EQ(fork.plan.start_step(), source_.plan.total_steps());
  EXPECT_EQ(fork.latest().bytes, Trained(longer).latest().bytes);
}

TEST_F(Transfer, AForkThatKeepsStateStartsAnotherAlgorithmAfresh) {
  Recorder fork(CaseSpec("words", kTower, {"train.steps=20", "optimizer.algorithm=rmsprop"}));
  fork.snapshots = source_.snapshots;
  fork.job.resume_is_inherited = true;
  fork.Run();
  const SnapshotContents contents = ParseSnapshot(fork.latest().bytes);
  const int64_t updates = 20 - source_.plan.total_steps();
  EXPECT_EQ(std::ranges::find(contents.optimizer, "class.weight/step", &TensorView::name)->bytes,
            std::string_view(reinterpret_cast<const char*>(&updates), sizeof updates));
}

TEST(Fork, RefusesWhatWouldGiveTheWeightsAnotherMeaning) {
  const Recorder parent = Trained(CaseSpec("table"));
  const auto fork = [&](const std::string& change) {
    return [&, change] {
      Recorder child(CaseSpec("table", "", {change}));
      child.job.parent = parent.latest().bytes;
      child.Run();
    };
  };
  EXPECT_THAT(fork("model.inputs.0.columns=[y, x]"),
              FailsWith(R"(columns ["x", "y"], not ["y", "x"])"));
  EXPECT_THAT(fork("model.inputs.0.number.standardize=false"),
              FailsWith("with {standardize: true"));
  EXPECT_THAT(fork("model.heads.1.standardize=false"), FailsWith("\"value\"", "standardize: true"));
  EXPECT_THAT(
      fork("model.inputs=[{columns: colour, category: {}}, {columns: [x, y], layers: {dense: 6}}]"),
      FailsWith("at the position 1, not 0"));
}

TEST(Fork, KeepsTheSplitWhenItDropsTheClassesThatStratifiedIt) {
  const Recorder parent = Trained(CaseSpec("table"));
  Recorder child(
      CaseSpec("table", "", {"model.heads={target: value, task: regression}", "optimizer.lr=0"}));
  child.job.parent = parent.latest().bytes;
  child.Run(2);
  child.Run();
  EXPECT_EQ(child.Last("val/rmse"), parent.Last("val/value/rmse"));
}

TEST(Fork, ForgetsABestThatWasJudgedOnOtherRows) {
  const Recorder parent = Trained(CaseSpec("spirals"));
  Recorder child(CaseSpec("spirals", "", {"data.generator.spirals.noise=50", "train.epochs=4"}));
  child.snapshots = parent.snapshots;
  child.job.resume_is_inherited = true;
  child.Run();
  EXPECT_GT(child.Last("val/loss"), parent.best().summary.metrics().at("val/loss"));
  EXPECT_EQ(child.best().summary.epoch(), 4);
}

TEST(WordVectors, StartTheWordsThatTheyHold) {
  const Scratch scratch;
  const auto spec = [&](const std::string& vectors) {
    return CaseSpec("words",
                    fmt::format("[{{bag: {{size: 2, vectors: {}}}, init: {{constant: 7}}}}]",
                                scratch.Write("glove.txt", vectors)),
                    {"optimizer.lr=0"});
  };
  const Recorder run = Trained(spec("the 9 9\r\na 0.5 -2e0\r\na . . 1 1\r\n"));
  const SnapshotContents contents = ParseSnapshot(run.latest().bytes);
  const auto& words = contents.preprocessing.inputs(0).vocabularies(0).words();
  std::vector<float> expected(2 * (1 + static_cast<size_t>(words.size())), 7);
  const auto row = 1 + (std::ranges::find(words, "a") - words.begin());
  expected[2 * row] = 0.5;
  expected[2 * row + 1] = -2;
  EXPECT_EQ(
      Recorder::Weights(run.latest(), "bag1.weight"),
      std::string(reinterpret_cast<const char*>(expected.data()), expected.size() * sizeof(float)));
  EXPECT_THAT([&] { Trained(spec("a 1 2 3\n")); }, FailsWith("line 1: 3 numbers", "size is 2"));
}

}  // namespace
}  // namespace reprise::test
