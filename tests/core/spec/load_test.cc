#include "core/spec/load.h"

#include "core/spec/print.h"
#include "core/spec/resolve.h"
#include "tests/core/support/cases.h"

namespace reprise::test {
namespace {

constexpr const char* kSmallSpec = R"(data:
  generator: spirals
model:
  inputs: {columns: [x, y]}
  trunk:
    - dense: 8
    - relu
  heads: {target: arm, task: classification}
)";

v1::JobSpec Small(const std::vector<std::string>& overrides = {}) {
  return Resolve(ParseSpec(kSmallSpec, overrides), 8);
}

auto Parsing(const std::string& more, const std::vector<std::string>& overrides = {}) {
  return [=] { ParseSpec(kSmallSpec + more, overrides); };
}

TEST(Spec, NumbersHaveOneValueHoweverTheyAreWritten) {
  for (const std::string rate : {"1e-3", "1E-3", "0.001", "+.001", "'0.001'"}) {
    EXPECT_EQ(Small({"optimizer.lr=" + rate}).optimizer().lr(), 0.001) << rate;
    EXPECT_EQ(ParseSpec(kSmallSpec + ("optimizer: {lr: " + rate + "}")).optimizer().lr(), 0.001)
        << rate;
  }
  EXPECT_EQ(Small({"train.steps=1e4"}).train().steps(), 10000);
  EXPECT_EQ(Small({"train.steps=010"}).train().steps(), 10);
  EXPECT_EQ(Small({"seed=18446744073709551615"}).seed(), UINT64_MAX);
}

TEST(Spec, NamesWhatCannotBeSeen) {
  EXPECT_THAT([] { ParseSpec("data:\n\ttrain: a\n"); }, FailsWith("not tabs"));
  EXPECT_THAT([] { ParseSpec("name:\u00a0a\ndata: b\n"); }, FailsWith("no-break"));
  EXPECT_THAT([] { ParseSpec("name: a\rSEED: 1\r"); }, FailsWith("spec:2", "`seed`"));
}

TEST(Spec, TextStaysText) {
  for (const std::string name : {"no", "010", "1e3"}) {
    EXPECT_EQ(ParseSpec(kSmallSpec + ("name: " + name)).name(), name);
  }
  for (const std::string name : {"no", "010", "a: b #c", "=1+1", "[x]", "~"}) {
    const v1::JobSpec spec = Small({"name=" + name});
    EXPECT_EQ(spec.name(), name);
    EXPECT_EQ(ParseSpec(SpecToYaml(spec)).name(), name);
  }
}

TEST(Spec, FaultsNameTheFileTheLineAndTheCause) {
  EXPECT_THAT(Parsing("train:\n  epochs: 2\n  batchsize: 3"),
              FailsWith("spec:11:", "did you mean `batch_size`"));
  EXPECT_THAT(Parsing("seed: 1\nseed: 2"), FailsWith("spec:10:", "`seed` is given twice"));
  EXPECT_THAT(Parsing("train:\n  epochs: many"),
              FailsWith("spec:10: train.epochs", "whole number", "many"));
  EXPECT_THAT(Parsing("train:\n  epochs: 2.5"), FailsWith("spec:10:", "whole number"));
  EXPECT_THAT(Parsing("optimizer:\n  lr: -1"),
              FailsWith("spec:10: optimizer.lr: must be at least 0"));
  EXPECT_THAT(Parsing("optimizer:\n  lr: .nan"), FailsWith("spec:10:", "expected a number"));
  EXPECT_THAT(Parsing("train: {epochs: [\n"), FailsWith("spec:10: not valid YAML"));
  EXPECT_THAT(Parsing("name: \xe9t\xe9"), FailsWith("spec:9:", "UTF-8"));
  EXPECT_THAT(Parsing("---\nseed: 1"), FailsWith("spec:10:", "second YAML document"));
  EXPECT_THAT(Parsing("", {"optimiser.lr=1"}),
              FailsWith("override \"optimiser.lr=1\"", "`optimizer`"));
  EXPECT_THAT(Parsing("", {"model.trunk.0.dense.units=0"}), FailsWith("override", "at least 1"));
  EXPECT_THAT(Parsing("", {"model.trunk.5=relu"}), FailsWith("among its 2 items"));
  EXPECT_THAT(Parsing("", {"data={train: absent.csv}"}),
              FailsWith("data.train.0", "absent.csv", "No such file"));
  EXPECT_THAT(Parsing("", {"seed"}), FailsWith("key=value"));
}

TEST(Spec, RefusesSettingsThatContradictEachOther) {
  const std::map<std::string, std::string> faults{
      {"train.monitor=val/r2", "val/loss, val/accuracy"},
      {"model.heads.0.target=x", "also an input"},
      {"model.heads.0.metrics=r2", "classification task has no `r2`"},
      {"model.freeze=dens1", "did you mean `dense1`"},
      {"model.trunk=[{name: a, relu: {}}, {name: a, tanh: {}}]", "used twice"},
      {"model.trunk={dense: 3, relu: {}}", "only one of"},
      {"optimizer.algorithm={sgd: {nesterov: true}}", "needs a `momentum`"},
      {"optimizer.schedule=step", "stepsize: is required"},
      {"optimizer.schedule={slope: {num_iter_1: 5, num_iter_2: 5, multiplier_2: 1}}",
       "above num_iter_1"},
      {"optimizer.schedule={cyclical: {max_lr: 1e-4, stepsize: 2}}", "at least lr"},
      {"optimizer.schedule={composite: [{policy: fixed}, {policy: fixed}]}", "needs `steps`"},
      {"train.carry_state=true", "data.format: text"},
      {"resources.device=gpu", "cuda:N"}};
  for (const auto& [change, cause] : faults)
    EXPECT_THAT(Parsing("", {change}), FailsWith(cause)) << change;
  EXPECT_THAT(Parsing("", {"data.validation_fraction=0", "train.early_stopping=3"}),
              FailsWith("needs validation data"));
  EXPECT_THAT([] { CaseSpec("text", "[{lstm: {units: 2, bidirectional: true}}]"); },
              FailsWith("sees later characters"));
}

TEST(Spec, RefusesAliasesThatExpandWithoutEnd) {
  std::string bomb = "[&a0 relu";
  for (int i = 1; i < 12; ++i)
    bomb += fmt::format(", &a{0} {{residual: [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}]}}", i, i - 1);
  EXPECT_THAT(Parsing("", {"model.trunk=" + bomb + "]"}), FailsWith("at most 100000 values"));
  EXPECT_THAT(Parsing("", {"model.trunk=&loop [{residual: *loop}]"}), FailsWith("nests at most"));
  std::string copies = "tags: [&long " + std::string(400'000, 'x');
  for (int i = 0; i < 100; ++i) copies += ", *long";
  EXPECT_THAT(Parsing(copies + "]"), FailsWith("at most 16 MB"));
}

TEST(Spec, PathsStartFromTheFileOrTheWorkingFolder) {
  const Scratch scratch;
  const std::string data = scratch.Write("data/rows.csv", "");
  const std::string file = scratch.Write("specs/mine.yaml",
                                         "\xef\xbb\xbf"
                                         "data: {train: ../data/rows.csv}\r\nmodel: {inputs: "
                                         "{columns: x}, heads: {target: y, task: binary}}\r\n");
  const v1::JobSpec spec = LoadSpec(file, std::vector<std::string>{"data.test=environment.yml"});
  EXPECT_EQ(spec.name(), "mine");
  EXPECT_EQ(spec.data().train(0), data);
  EXPECT_EQ(spec.data().test(0), std::filesystem::current_path() / "environment.yml");
}

TEST(Spec, AStrayCommaIsRefusedWhereTheParserWouldNeverPassIt) {
  for (const char* value : {",", "[{dense: 4}], relu", "{dense: 4},"}) {
    EXPECT_THAT(Parsing("", {std::string("model.trunk=") + value}), FailsWith("not valid YAML"));
  }
  EXPECT_THAT([] { ParseSpec("# spirals\n, seed: 1"); }, FailsWith("spec:2:", "a comma"));
}

TEST(Spec, OverridesReplaceClearAndReachIntoLists) {
  v1::JobSpec spec = Small({"train.early_stopping=3", "optimizer.schedule=cosine"});
  ApplyOverrides(spec, std::vector<std::string>{
                           "train.early_stopping=null", "model.trunk.dense1.dense.units=5",
                           "optimizer.schedule={step: {stepsize: 10, gamma: 0.5}}"});
  EXPECT_FALSE(spec.train().has_early_stopping());
  EXPECT_EQ(spec.model().trunk(0).dense().units(), 5);
  EXPECT_EQ(spec.optimizer().schedule().step().stepsize(), 10);
}

TEST(Spec, AnOverrideKnowsDefaultNamesBeforeTheSpecIsResolved) {
  const v1::JobSpec spec =
      Small({"model.trunk=[{dense: 3}, relu, {dense: 4}]", "model.trunk.dense2.dense.units=5"});
  EXPECT_EQ(spec.model().trunk(0).dense().units(), 3);
  EXPECT_EQ(spec.model().trunk(2).dense().units(), 5);
}

TEST(Spec, AResolvedSpecHoldsItsDefaultsAndPrintsAsItself) {
  const auto json = SpecToJson(Small());
  EXPECT_EQ(json["optimizer"]["algorithm"]["adam"]["beta2"], 0.999);
  EXPECT_EQ(json["checkpoint"]["every_seconds"], 60);
  EXPECT_EQ(json["resources"]["threads"], 1);
  EXPECT_EQ(json["model"]["heads"][0]["loss"], "cross_entropy");
  for (const auto& [kind, found] : LayerCases()) {
    const v1::JobSpec spec = CaseSpec(found.data, found.layers, {"optimizer.schedule=cosine"});
    EXPECT_EQ(SpecToYaml(Resolve(ParseSpec(SpecToYaml(spec)), 1)), SpecToYaml(spec)) << kind;
  }
}

TEST(Spec, AGroupGetsItsOwnAlgorithmsDefaults) {
  const v1::JobSpec spec =
      Small({"optimizer={algorithm: adadelta, groups: {layers: dense1, algorithm: adamw}}"});
  EXPECT_EQ(spec.optimizer().lr(), 1);
  EXPECT_EQ(spec.optimizer().groups(0).lr(), 1e-3);
  EXPECT_EQ(spec.optimizer().groups(0).weight_decay(), 0.01);
}

TEST(Spec, AResumeChangesNoStepThatWasTaken) {
  v1::SnapshotSummary from;
  from.set_step(100);
  from.set_steps_per_epoch(10);
  const auto resume = [&](const v1::JobSpec& stored, const std::string& change) {
    v1::JobSpec changed = stored;
    ApplyOverrides(changed, std::vector{change});
    return ResolveResume(stored, changed, from, "7");
  };
  const v1::JobSpec floored = Small({"optimizer.schedule={cosine: {min: 0.1}}"});
  EXPECT_EQ(resume(floored, "train.epochs=15").train().epochs(), 15);
  EXPECT_EQ(resume(floored, "train.epochs=15").optimizer().schedule().cosine().run_epochs(), 10);
  EXPECT_THAT([&] { resume(floored, "optimizer.lr=1"); }, FailsWith("reprise fork 7"));
  EXPECT_THAT([&] { resume(floored, "train.epochs=5"); }, FailsWith("already at step 100"));
  EXPECT_THAT([&] { resume(Small({"optimizer.schedule=cosine"}), "train.epochs=15"); },
              FailsWith("is 0 after step 100", "reprise fork 7 --from latest train.epochs=5"));
}

}  // namespace
}  // namespace reprise::test
