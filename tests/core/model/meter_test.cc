#include "core/model/meter.h"

#include <ATen/Functions.h>
#include <gtest/gtest.h>

#include <cmath>

namespace reprise::test {
namespace {

using Head = v1::Head;

TEST(Meter, ScoresClassesOverAllBatches) {
  Head head;
  head.set_task(Head::TASK_CLASSIFICATION);
  const v1::Fitted fitted;
  Meter meter(head, fitted);
  const auto add = [&](const std::vector<int64_t>& answers, const std::vector<int64_t>& targets) {
    meter.Add({at::one_hot(at::tensor(answers), 4).to(at::kFloat)}, at::tensor(targets));
  };
  add({0, 0, 1}, {0, 1, 1});
  add({2, 1, 0, 1}, {0, 1, kMissing, kUnseen});
  EXPECT_DOUBLE_EQ(meter.Figure(Head::METRIC_ACCURACY), 3.0 / 6);
  EXPECT_DOUBLE_EQ(meter.Figure(Head::METRIC_MACRO_F1), (2.0 / 4 + 4.0 / 6 + 0) / 3);
}

TEST(Meter, AnExactMatchNeedsEveryOutputOfEveryStep) {
  Head head;
  head.set_task(Head::TASK_BINARY);
  const v1::Fitted fitted;
  Meter meter(head, fitted);
  meter.Add({at::tensor({1.F, -1.F, 1.F, 1.F, 1.F, -1.F, 1.F, 1.F}).view({2, 2, 2})},
            at::tensor({1.F, 0.F, NAN, NAN, 1.F, 0.F, 1.F, 0.F}).view({2, 2, 2}));
  EXPECT_DOUBLE_EQ(meter.Figure(Head::METRIC_EXACT_MATCH), 0.5);
  EXPECT_DOUBLE_EQ(meter.Figure(Head::METRIC_ACCURACY), 5.0 / 6);
}

TEST(Meter, ScoresTreesAtTheRootAndOverAllNodes) {
  Head head;
  head.set_task(Head::TASK_CLASSIFICATION);
  const v1::Fitted fitted;
  Meter meter(head, fitted);
  const auto forest = std::make_shared<Forest>(Forest{.trees = {0, 0, 0}, .roots = {2}});
  meter.Add({at::eye(3), {}, forest}, at::tensor(std::vector<int64_t>{1, 0, 2}));
  EXPECT_DOUBLE_EQ(meter.Figure(Head::METRIC_ACCURACY), 1);
  EXPECT_DOUBLE_EQ(meter.Figure(Head::METRIC_NODE_ACCURACY), 1.0 / 3);
}

TEST(Meter, ScoresNumbersInTheTargetsUnits) {
  Head head;
  head.set_task(Head::TASK_REGRESSION);
  v1::Fitted fitted;
  fitted.add_mean(100);
  fitted.add_scale(10);
  Meter meter(head, fitted);
  meter.Add({at::tensor({1.F, 1.F, 9.F}).unsqueeze(1)}, at::tensor({0.F, 1.F, NAN}).unsqueeze(1));
  meter.Add({at::tensor({2.F, 6.F}).unsqueeze(1)}, at::tensor({3.F, 4.F}).unsqueeze(1));
  EXPECT_NEAR(meter.Figure(Head::METRIC_RMSE), 10 * std::sqrt(6.0 / 4), 1e-9);
  EXPECT_NEAR(meter.Figure(Head::METRIC_R2), 1 - 6.0 / 10, 1e-9);
  EXPECT_NEAR(meter.Figure(Head::METRIC_PEARSON), 11 / std::sqrt(17.0 * 10), 1e-9);
  EXPECT_NEAR(meter.Figure(Head::METRIC_SPEARMAN), 4.5 / std::sqrt(4.5 * 5), 1e-9);
}

}  // namespace
}  // namespace reprise::test
