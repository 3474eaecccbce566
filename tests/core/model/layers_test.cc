#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>
#include <dlfcn.h>
#include <fmt/ranges.h>

#include "core/kernels/cpu.h"
#include "core/model/loss.h"
#include "core/model/model.h"
#include "core/spec/fields.h"
#include "core/train/runtime.h"
#include "tests/core/support/cases.h"

namespace reprise::test {
namespace {

using Results = std::map<std::string, at::Tensor>;

// Rounding grows with the size of the values, and the largest sets the scale.
void ExpectClose(const Results& actual, const Results& expected, double tolerance) {
  ASSERT_EQ(actual.size(), expected.size());
  for (const auto& [name, wanted] : expected) {
    ASSERT_EQ(actual.at(name).sizes(), wanted.sizes()) << name;
    EXPECT_LE((actual.at(name) - wanted).abs().max().item<double>(),
              tolerance * (0.1 + wanted.abs().max().item<double>()))
        << name;
  }
}

void CollectGradients(std::deque<Parameter>& parameters, Results& results) {
  for (Parameter& parameter : parameters) {
    const auto [values, rows] = parameter.TakeGradient();
    if (!values.defined()) continue;
    results[parameter.name] = rows.defined()
                                  ? at::zeros_like(parameter.value).index_add_(0, rows, values)
                                  : values.clone();
  }
}

// The loss and every gradient of two backward passes over one batch, so that adding is tested too.
Results LossAndGradients(const v1::JobSpec& spec, Model& model, const Batch& batch, bool kernels) {
  Results results;
  for (int repeat = 0; repeat < 2; ++repeat) {
    const v1::Head& head = spec.model().heads(0);
    Pass pass{.training = true, .kernels = kernels};
    const Flow output = model.Forward(batch.inputs, pass)[0];
    const Loss loss =
        ComputeLoss(head, output.values, AlignTarget(head, output, batch.targets[0]), 0.5, kernels);
    loss.root.backward(loss.gradient);
    results["loss"] = at::scalar_tensor(loss.sum);
  }
  CollectGradients(model.parameters(), results);
  return results;
}

struct Built {
  explicit Built(v1::JobSpec given)
      : spec(std::move(given)),
        data(LoadDataset(spec, {}, [](std::string_view) {})),
        model(spec.model(), data.preprocessing, at::kCPU, {}) {
    model.Initialize(1);
  }
  v1::JobSpec spec;
  Dataset data;
  Model model;
};

// The two forms draw different masks.
v1::JobSpec WithoutDropout(v1::JobSpec spec) {
  ForEach<v1::Dropout>(spec, "", [](auto& layer, const auto&) { layer.set_rate(0); });
  ForEach<v1::Recurrent>(spec, "", [](auto& layer, const auto&) { layer.set_dropout(0); });
  ForEach<v1::Transformer>(spec, "", [](auto& layer, const auto&) { layer.set_dropout(0); });
  return spec;
}

void ExpectKernelsMatchAutograd(const v1::JobSpec& spec, double tolerance = 1e-4) {
  WithRuntime(spec, [&](at::Device) {
    Built built(WithoutDropout(spec));
    const Batch batch = MakeBatch(built.data, spec.model(), built.data.rows(Split::kTrain));
    const Results plain = LossAndGradients(spec, built.model, batch, false);
    EXPECT_GT(plain.size(), 2);
    ExpectClose(LossAndGradients(spec, built.model, batch, true), plain, tolerance);
  });
}

class EachLayer : public testing::TestWithParam<std::string> {
 protected:
  static v1::JobSpec Spec() {
    return CaseSpec(LayerCases().at(GetParam()).data, LayerCases().at(GetParam()).layers);
  }
};

TEST_P(EachLayer, MatchesItsPlainFormUnderAutograd) { ExpectKernelsMatchAutograd(Spec()); }

TEST_P(EachLayer, GivesARowTheSameAloneAsPaddedInABatch) {
  const Built built(Spec());
  const std::span<const int64_t> rows = built.data.rows(Split::kValidation);
  for (const bool kernels : {true, false}) {
    Pass pass{.kernels = kernels};
    const auto outputs = [&](std::span<const int64_t> some) {
      const Flow flow =
          built.model.Forward(MakeBatch(built.data, built.spec.model(), some).inputs, pass)[0];
      return flow.forest ? flow.values.index_select(0, at::tensor(flow.forest->roots))
                         : flow.values;
    };
    std::vector<at::Tensor> alone;
    alone.reserve(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) alone.push_back(outputs(rows.subspan(i, 1)));
    ExpectClose({{"outputs", outputs(rows)}}, {{"outputs", at::cat(alone)}}, 1e-5);
  }
}

INSTANTIATE_TEST_SUITE_P(Registered, EachLayer, testing::ValuesIn(KindsOf<v1::Layer>()),
                         [](const auto& info) { return info.param; });

TEST(Kernels, MatchAutogradOnEachKindOfData) {
  for (const auto& [name, found] : DataCases()) {
    SCOPED_TRACE(name);
    ExpectKernelsMatchAutograd(CaseSpec(name));
  }
}

TEST(Kernels, MatchAutogradOnRandomShapes) {
  Random random(7, "shapes");
  for (int trial = 0; trial < 12; ++trial) {
    const auto up_to = [&](int64_t most) { return 1 + random.Below(most); };
    const auto conv = [&](int64_t kernel, int64_t stride) {
      return fmt::format("{{conv: {{filters: {}, kernel: {}, stride: {}}}}}", 7 + up_to(40),
                         up_to(kernel), up_to(stride));
    };
    const std::array cells{"rnn", "lstm", "gru"};
    const std::vector<std::pair<std::string, std::vector<std::string>>> models{
        {"spirals",
         {fmt::format("{{dense: {}}}", up_to(300)), "tanh",
          fmt::format("{{dense: {}}}", up_to(300))}},
        {"images",
         {conv(3, 2), "tanh", conv(5, 1), fmt::format("{{max_pool: {}}}", up_to(3)), "flatten"}},
        {"dna", {conv(9, 1), "tanh", conv(12, 1), "tanh", conv(4, 3), "max_pool", "flatten"}},
        {"ragged", {conv(3, 1), "tanh", conv(9, 1), "global_pool"}},
        {trial % 2 == 0 ? "ragged" : "dna",
         {fmt::format("{{embedding: {}}}", up_to(40)),
          fmt::format("{{{}: {{units: {}, layers: 2, bidirectional: {}}}}}", cells[trial % 3],
                      trial == 1 ? 290 : up_to(90), trial > 5),
          "global_pool"}},
        {"trees",
         {fmt::format("{{embedding: {}}}", up_to(70)),
          fmt::format("{{tree_lstm: {}}}", up_to(70))}},
        {"words", {fmt::format("{{bag: {}}}", up_to(70))}}};
    for (const auto& [data, layers] : models) {
      const std::string yaml = fmt::format("[{}]", fmt::join(layers, ", "));
      SCOPED_TRACE(yaml);
      ExpectKernelsMatchAutograd(
          CaseSpec(data, yaml, {fmt::format("resources.threads={}", up_to(2))}));
    }
  }
  ExpectKernelsMatchAutograd(CaseSpec("spirals", "[{dense: 520}, tanh, {dense: 530}]",
                                      {"data.generator={spirals: {rows: 700}}"}));
}

TEST(Kernels, StayNearInBf16) {
  if (kernels::BestIsa() != kernels::Isa::kAvx512) {
    GTEST_SKIP() << "bf16 needs AVX-512";
  }
  for (const auto& [data, layers] :
       {std::pair{"dna", "[{conv: 16}, tanh, {conv: 16}, {gru: 9}, flatten, {dense: 7}]"},
        std::pair{"trees", ""}}) {
    ExpectKernelsMatchAutograd(CaseSpec(data, layers, {"train.precision=bf16"}), 3e-2);
  }
  WithRuntime(CaseSpec("spirals"), [](at::Device) {});  // Back to fp32, for tests that set nothing.
}

TEST(Kernels, CarryStateAsThePlainFormsDo) {
  const Built built(CaseSpec("text"));
  const auto run = [&](bool kernels) {
    CarriedState carried;
    Pass pass{.kernels = kernels, .carried = &carried};
    Results results;
    for (const size_t count : {5, 5, 3}) {
      const auto rows = built.data.rows(Split::kTrain).last(count);
      results["last"] =
          built.model.Forward(MakeBatch(built.data, built.spec.model(), rows).inputs, pass)[0]
              .values[0];
    }
    results.insert(carried.begin(), carried.end());
    return results;
  };
  ExpectClose(run(true), run(false), 1e-5);
}

TEST(Kernels, TakeOverLibTorchsOwnProducts) {
  Random random(2, "products");
  for (int trial = 0; trial < 40; ++trial) {
    const int64_t batch = 1 + random.Below(4);
    const auto factor = [&](int64_t rows, int64_t cols) {
      return random.Below(2) == 0 ? at::randn({batch, rows, cols + 3}).narrow(2, 0, cols)
                                  : at::randn({batch, cols, rows}).mT();
    };
    // A long sum may be cut, and a large product takes another kernel.
    const int64_t least = trial % 10 == 0 ? 512 : 0;
    const int64_t depth = least + random.Below(trial % 2 == 0 ? 60 : 1500);
    const at::Tensor a = factor(least + 1 + random.Below(60), depth);
    const at::Tensor b = factor(depth, least + 1 + random.Below(60));
    const at::Tensor c = factor(a.size(1), b.size(2));
    const double beta = static_cast<double>(random.Below(3)) / 2;
    const at::Tensor exact =
        c.to(at::kDouble).baddbmm(a.to(at::kDouble), b.to(at::kDouble), beta, 0.3);
    ExpectClose(
        {{"batched", c.baddbmm(a, b, beta, 0.3)}, {"single", c[0].addmm(a[0], b[0], beta, 0.3)}},
        {{"batched", exact}, {"single", exact[0]}}, 1e-5);
  }
  Dl_info owner{};
  dladdr(dlsym(RTLD_DEFAULT, "sgemm_"), &owner);
  EXPECT_THAT(owner.dli_fname, testing::EndsWith("core_test"));
}

TEST(Dropout, DropsItsShareAndPassesGradientsThroughTheRest) {
  Built built(CaseSpec("spirals", "[{dense: 4000, init: {constant: 0}}, {dropout: 0.3}]",
                       {"model.heads.0.init={constant: 1}"}));
  for (const bool kernels : {true, false}) {
    Pass pass{.training = true, .kernels = kernels};
    built.model.parameters()[1].value.detach().fill_(1);
    const Batch batch =
        MakeBatch(built.data, built.spec.model(), built.data.rows(Split::kTrain).first(1));
    const at::Tensor output = built.model.Forward(batch.inputs, pass)[0].values[0][0];
    output.backward();
    Results gradients;
    CollectGradients(built.model.parameters(), gradients);
    EXPECT_NEAR(output.item<double>(), 4000, 150);
    EXPECT_NEAR(gradients["dense1.bias"].eq(0).sum().item<double>(), 1200, 100);
    EXPECT_TRUE(gradients["dense1.bias"].equal(gradients["arm.weight"][0]));
  }
}

TEST(Initialization, FollowsTheChosenRule) {
  const auto weights = [](const std::string& init) {
    const Built built(
        CaseSpec("spirals", fmt::format("[{{dense: 200}}, {{dense: 100, init: {}}}]", init)));
    return built.model.parameters()[2].value.detach();
  };
  const std::map<std::string, double> deviations{{"null", 1 / std::sqrt(600)},
                                                 {"{normal: 2}", 2},
                                                 {"{uniform: 3}", std::sqrt(3)},
                                                 {"xavier", std::sqrt(2.0 / 300)},
                                                 {"kaiming", 0.1}};
  for (const auto& [init, deviation] : deviations) {
    EXPECT_NEAR(weights(init).std().item<double>() / deviation, 1, 0.02) << init;
  }
  const at::Tensor orthogonal = weights("orthogonal");
  EXPECT_TRUE(orthogonal.mm(orthogonal.t()).allclose(at::eye(100), 0, 1e-5));
}

}  // namespace
}  // namespace reprise::test
