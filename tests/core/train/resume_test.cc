#include <algorithm>
#include <bit>
#include <set>

#include "core/base/file.h"
#include "core/kernels/cpu.h"
#include "core/snapshot/contents.h"
#include "core/spec/fields.h"
#include "core/spec/files.h"
#include "tests/core/support/cases.h"
#include "tests/core/support/recorder.h"

namespace reprise::test {
namespace {

using testing::TestWithParam;
using testing::ValuesIn;

// By bits, so that NaN equals itself.
auto BitsOf(const Recorder& run) {
  std::map<std::string, std::map<int64_t, uint64_t>> bits;
  for (const auto& [name, points] : run.metrics) {
    for (const auto& [step, value] : points) bits[name][step] = std::bit_cast<uint64_t>(value);
  }
  return bits;
}

bool AreTwins(const Recorder& a, const Recorder& b) {
  return BitsOf(a) == BitsOf(b) && a.reports == b.reports && a.latest().bytes == b.latest().bytes &&
         a.best().bytes == b.best().bytes;
}

// Stops after every step, so at each batch of an epoch, each boundary and each evaluation.
void ExpectExactResume(const v1::JobSpec& spec) {
  const Recorder whole = Trained(spec);
  Recorder broken(spec);
  const int64_t last = whole.latest().summary.step();
  for (int64_t step = 1; step <= last; ++step) {
    ASSERT_EQ(broken.Run(step).finished, step == last);
    ASSERT_EQ(broken.plan.start_step(), step - 1);
  }
  EXPECT_GT(last, 3);
  EXPECT_TRUE(AreTwins(whole, broken));
}

template <class Map>
std::vector<std::string> KeysOf(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& [key, value] : map) keys.push_back(key);
  return keys;
}

std::string NameOfCase(const testing::TestParamInfo<std::string>& info) { return info.param; }

class LayerResume : public TestWithParam<std::string> {};
TEST_P(LayerResume, IsExact) {
  const LayerCase& found = LayerCases().at(GetParam());
  ExpectExactResume(CaseSpec(found.data, found.layers, {"train.epochs=2"}));
}
INSTANTIATE_TEST_SUITE_P(Each, LayerResume, ValuesIn(KindsOf<v1::Layer>()), NameOfCase);

class AlgorithmResume : public TestWithParam<std::string> {};
TEST_P(AlgorithmResume, IsExactWithDenseAndSparseWeights) {
  const std::string settings = GetParam() == "sgd" ? "{momentum: 0.9}" : "{}";
  ExpectExactResume(CaseSpec("ids", "",
                             {fmt::format("optimizer.algorithm={{{}: {}}}", GetParam(), settings),
                              "optimizer.weight_decay=0.01"}));
}
INSTANTIATE_TEST_SUITE_P(Each, AlgorithmResume, ValuesIn(KindsOf<v1::Algorithm>()), NameOfCase);

class PolicyResume : public TestWithParam<std::string> {};
TEST_P(PolicyResume, IsExact) {
  // The rate is high enough for evaluations to go stale, which is what some policies react to.
  ExpectExactResume(CaseSpec(
      "spirals", "",
      {fmt::format("optimizer.schedule={{{}: {}}}", GetParam(), PolicyCases().at(GetParam())),
       "optimizer.lr=0.5", "train.evaluate_every=1"}));
}
INSTANTIATE_TEST_SUITE_P(Each, PolicyResume, ValuesIn(KindsOf<v1::Schedule>()), NameOfCase);

TEST(Resume, IsExactForEachKindOfData) {
  std::set<std::string> covered;
  for (const std::string& name : KeysOf(DataCases())) {
    SCOPED_TRACE(name);
    const v1::JobSpec spec = CaseSpec(name);
    ExpectExactResume(spec);
    for (const v1::Input& input : spec.model().inputs()) covered.insert(KindOf(input));
    covered.insert(spec.data().has_generator()
                       ? KindOf(spec.data().generator())
                       : v1::DataSpec::Format_Name(FormatOf(spec.data(), spec.data().train(0))));
  }
  EXPECT_THAT(covered, testing::IsSupersetOf(KindsOf<v1::Input>()));
  EXPECT_THAT(covered, testing::IsSupersetOf(KindsOf<v1::Generator>()));
  for (int format = v1::DataSpec::FORMAT_AUTO + 1; format <= v1::DataSpec::Format_MAX; ++format) {
    EXPECT_THAT(covered, testing::Contains(v1::DataSpec::Format_Name(format)));
  }
}

TEST(Resume, IsExactWithCarriedStateAndSamples) {
  ExpectExactResume(CaseSpec(
      "text", "", {"train.carry_state=true", "train.samples={length: 9}", "train.accumulate=2"}));
}

TEST(Resume, IsExactWithGroupsClippingAndThawing) {
  ExpectExactResume(CaseSpec("table", "[{name: a, dense: 5}, {name: b, batch_norm: {}}]",
                             {"optimizer.groups={layers: a, algorithm: rmsprop, l1: 0.01, "
                              "schedule: {exp: 0.5, per: epoch}}",
                              "optimizer.clip_norm=0.1", "model.freeze={layers: b, until_epoch: 1}",
                              "train.test_each_evaluation=true"}));
}

TEST(Resume, IsExactOnTwoThreadsAndInEachPrecision) {
  const std::string layers =
      "[{conv: 32}, relu, {conv: 32}, max_pool, {lstm: 96}, dropout, flatten, {dense: 300}]";
  for (const char* precision : {"fp32", "bf16"}) {
    if (precision == std::string("bf16") && kernels::BestIsa() != kernels::Isa::kAvx512) continue;
    ExpectExactResume(CaseSpec("dna", layers,
                               {"resources.threads=2", "train.batch_size=16", "train.epochs=2",
                                fmt::format("train.precision={}", precision)}));
  }
}

TEST(Resume, StopsEarlyAtTheSameStepAndKeepsTheBest) {
  const v1::JobSpec spec = CaseSpec(
      "table", "[{dense: 64}]", {"optimizer.lr=0.2", "train.epochs=100", "train.early_stopping=2"});
  ExpectExactResume(spec);
  const Recorder run = Trained(spec);
  EXPECT_EQ(run.latest().summary.step(),
            run.best().summary.step() + 3 * run.plan.steps_per_epoch());
}

// Shows that the comparison above can fail.
TEST(Resume, DiffersWhenAnyPieceOfStateIsLost) {
  const v1::JobSpec spec = CaseSpec("text", "", {"train.carry_state=true"});
  const Recorder whole = Trained(spec);
  const std::string zeros(1 << 16, '\0');
  const std::vector<std::function<void(SnapshotContents&)>> losses{
      [](SnapshotContents&) {}, [](SnapshotContents& contents) { contents.carried.clear(); },
      [](SnapshotContents& contents) { contents.progress.clear_epoch_averages(); },
      [&](SnapshotContents& contents) {
        contents.optimizer[0].bytes = {zeros.data(), contents.optimizer[0].bytes.size()};
      }};
  for (const auto& lose : losses) {
    Recorder broken(spec);
    broken.Run(2);
    SnapshotContents contents = ParseSnapshot(broken.snapshots[2].bytes);
    lose(contents);
    broken.snapshots[2].bytes = WriteSnapshot(contents);
    broken.Run();
    EXPECT_EQ(AreTwins(whole, broken), &lose == losses.data());
  }
}

TEST(Resume, FromTheFinalSnapshotRepeatsNothing) {
  Recorder run = Trained(CaseSpec("spirals"));
  const auto before = BitsOf(run);
  EXPECT_TRUE(run.Run().finished);
  EXPECT_EQ(BitsOf(run), before);
}

TEST(Resume, TakesMovedDataAndRefusesChangedData) {
  const Scratch scratch;
  Recorder run(CaseSpec("table"));
  run.Run(2);
  const std::string bytes = ReadWholeFile(run.job.spec.data().train(0), 1 << 20);
  run.job.spec.mutable_data()->set_train(0, scratch.Write("changed.csv", bytes + "\n"));
  EXPECT_THAT([&] { run.Run(); }, FailsWith("changed.csv has changed"));
  run.job.spec.mutable_data()->set_train(0, scratch.Write("moved.csv", bytes));
  run.Run();
  EXPECT_TRUE(AreTwins(run, Trained(CaseSpec("table"))));
}

}  // namespace
}  // namespace reprise::test
