#include "core/apply/apply.h"

#include "core/spec/resolve.h"
#include "tests/core/support/cases.h"
#include "tests/core/support/recorder.h"

namespace reprise::test {
namespace {

TEST(Applying, EachKindOfDataGivesARowARowAndTheFiguresOfTheRun) {
  for (const auto& [name, found] : DataCases()) {
    SCOPED_TRACE(name);
    v1::JobSpec spec = CaseSpec(name);
    if (spec.data().has_generator()) continue;
    *spec.mutable_data()->mutable_test() = spec.data().train();
    const Recorder run = Trained(spec);
    spec = ResolveForFiles(spec, spec.data());

    const v1::Evaluation evaluation = EvaluateSnapshot(spec, run.best().bytes);
    EXPECT_EQ(evaluation.rows(), run.plan.test_rows());
    for (const auto& [metric, value] : evaluation.metrics())
      EXPECT_EQ(value, run.Last("test/" + metric));

    v1::Predictions table;
    Predict(spec, run.best().bytes, [&](const v1::Predictions& part) { table.MergeFrom(part); });
    ASSERT_EQ(table.rows_size(), evaluation.rows());
    // Each class is predicted as often as its column of the confusion matrix says.
    const int label = table.columns(0) == "file" ? 1 : 0;
    const v1::ConfusionMatrix& matrix = evaluation.confusion(0);
    std::map<std::string, int64_t> predicted;
    for (const auto& row : table.rows()) {
      ASSERT_EQ(row.values_size(), table.columns_size());
      ++predicted[row.values(label).string_value()];
    }
    if (table.rows(0).values(label).has_list_value()) continue;
    for (int i = 0; i < matrix.counts_size(); ++i) {
      predicted[matrix.classes(i % matrix.classes_size())] -= matrix.counts(i);
    }
    EXPECT_THAT(predicted, testing::Each(testing::Pair(testing::_, 0)));
  }
}

}  // namespace
}  // namespace reprise::test
