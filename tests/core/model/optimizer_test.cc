#include "core/optim/optimizer.h"

#include <ATen/Functions.h>

#include "tests/core/support/cases.h"

namespace reprise::test {
namespace {

// The table's weights after some steps, each with a gradient for these rows.
at::Tensor AfterSteps(const std::string& algorithm, const std::vector<int64_t>& rows,
                      bool kernels) {
  const v1::JobSpec spec = CaseSpec(
      "ids", "[{bag: 19}]", {"optimizer.algorithm=" + algorithm, "optimizer.weight_decay=0.1"});
  const Dataset data = LoadDataset(spec, {}, {});
  Model model(spec.model(), data.preprocessing, at::kCPU, {});
  model.Initialize(0);
  Optimizer optimizer(spec.optimizer(), model);
  Parameter& table = model.parameters()[0];
  Parameter& dense = model.parameters()[1];
  for (int step = 0; step < 20; ++step) {
    table.AddRows({at::arange(std::ssize(rows) * 19).add(step).sin().view({std::ssize(rows), 19}),
                   at::tensor(rows)});
    dense.value.mutable_grad() = dense.value.detach().add(step).cos();
    optimizer.Step(std::array{0.05}, kernels);
  }
  return at::cat({table.value, dense.value}).detach();
}

class EachAlgorithm : public testing::TestWithParam<std::string> {};

// tests/pytorch holds the one-pass form to PyTorch's own optimizers.
TEST_P(EachAlgorithm, HasAPlainFormThatAgreesAndMovesOnlyTouchedRows) {
  const std::string algorithm =
      GetParam() == "sgd" ? "{sgd: {momentum: 0.9, nesterov: true}}" : GetParam();
  const at::Tensor untouched = AfterSteps(algorithm, {}, true);
  for (const std::vector<int64_t>& rows : {std::vector<int64_t>{}, {4}, {9, 2, 30}}) {
    const at::Tensor weights = AfterSteps(algorithm, rows, true);
    EXPECT_TRUE(weights.allclose(AfterSteps(algorithm, rows, false), 1e-5, 1e-5));
    EXPECT_TRUE(weights.ne(untouched).any(1).nonzero().flatten().equal(
        std::get<0>(at::tensor(rows).sort())));
  }
}

INSTANTIATE_TEST_SUITE_P(Registered, EachAlgorithm, testing::ValuesIn(KindsOf<v1::Algorithm>()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace reprise::test
