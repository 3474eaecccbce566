#include "core/data/infer/infer.h"

#include "core/apply/apply.h"
#include "core/base/random.h"
#include "core/data/batch/batch.h"
#include "core/data/infer/notes.h"
#include "core/data/infer/profile.h"
#include "core/data/prepare/calendar.h"
#include "core/spec/load.h"
#include "core/spec/resolve.h"
#include "tests/core/support/recorder.h"
#include "tests/core/support/scratch.h"

namespace reprise::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

class Inference : public testing::Test {
 protected:
  // Of a table of 60 rows.
  std::string Infer(const std::string& header, const std::function<std::string(int)>& line,
                    const std::string& target = "y") {
    std::string text = header + "\n";
    for (int row = 0; row < 60; ++row) text += line(row) + "\n";
    v1::JobSpec known = known_;
    known.mutable_data()->add_train(scratch_.Write("table.csv", text));
    return InferSpec(known, target, v1::Head::TASK_UNSPECIFIED);
  }

  static Dataset Load(const std::string& yaml, const std::vector<std::string>& overrides = {}) {
    return LoadDataset(Resolve(ParseSpec(yaml, overrides), 1), {}, [](std::string_view) {});
  }

  Scratch scratch_;
  v1::JobSpec known_;
};

TEST_F(Inference, TellsEachKindOfColumnAndWritesASpecThatTrains) {
  const std::string yaml =
      Infer(",userId,code,same,void,size,rooms,town,note,dna,when,y", [](int row) {
        return fmt::format(
            "{0},{1},k{0},1,,{2},{3},New {4},a note on {0},ACGTAC{5}GT,2024-03-{6:02},{7}", row,
            row * 7, row % 9 == 0 ? "?" : fmt::to_string(row * 0.3),
            row % 4 == 0 ? "3+" : fmt::to_string(row % 4 - 1), row % 3, "ACGT"[row % 4],
            1 + row % 28, row % 2 == 0 ? "yes" : "no");
      });
  for (const char* left_out :
       {"userId\" is left out: it is an id", "code\" is left out: it is an id",
        "same\" is left out: it is constant", "void\" is left out: it is empty"}) {
    EXPECT_THAT(yaml, HasSubstr(left_out));
  }
  EXPECT_THAT(yaml, ContainsRegex("size +# [^\n]*7 missing"));
  const v1::JobSpec spec = Resolve(ParseSpec(yaml, std::vector<std::string>{"train.steps=3"}), 1);
  std::vector<std::string> inputs;
  const Dataset data = Load(yaml);
  for (const v1::Fitted& fitted : data.preprocessing.inputs()) inputs.push_back(fitted.kind());
  EXPECT_THAT(inputs, ElementsAre("number", "category", "text", "alphabet", "date"));
  EXPECT_THAT(spec.model().inputs(1).columns(), ElementsAre("rooms", "town"));
  EXPECT_TRUE(spec.train().has_early_stopping());
  EXPECT_GT(spec.train().epochs() * Trained(spec).plan.steps_per_epoch(), 1000);
}

TEST_F(Inference, TakesCodesForClassesAndOtherNumbersForAmounts) {
  const auto task = [&](int least, int count) {
    const auto line = [&](int row) { return fmt::format("{},{}", row * 0.5, least + row % count); };
    return ParseSpec(Infer("x,y", line)).model().heads(0).task();
  };
  EXPECT_EQ(task(0, 10), v1::Head::TASK_CLASSIFICATION);
  EXPECT_EQ(task(-7, 2), v1::Head::TASK_CLASSIFICATION);
  EXPECT_EQ(task(3, 7), v1::Head::TASK_REGRESSION);
  EXPECT_EQ(task(0, 60), v1::Head::TASK_REGRESSION);
}

TEST_F(Inference, AStrayWordRetypesNoColumn) {
  const std::string yaml = Infer("x,y", [](int row) {
    return fmt::format("{},{}", row == 30 ? "oops" : fmt::to_string(row % 7), row % 2);
  });
  EXPECT_THAT(yaml, HasSubstr("\"oops\" does not fit"));
  EXPECT_THAT([&] { Load(yaml); }, FailsWith("line 32", "\"x\"", "oops"));
}

TEST_F(Inference, ReadsMoneyAndPercentagesButNoOtherUnit) {
  const auto shown = [&](const char* format) {
    return Infer("x,y",
                 [&](int row) { return fmt::format(fmt::runtime(format), 10 + row, row % 2); });
  };
  const std::vector<float> wanted = Load(shown("1{}0.5,{}")).inputs[0].numbers;
  for (const char* format : {"\"$1,{}0.50\",{}", "1{}0.5 €,{}", "1{}050%,{}"}) {
    EXPECT_EQ(Load(shown(format)).inputs[0].numbers, wanted) << format;
  }
  EXPECT_THAT([&] { Load(shown("{}.5 kg,{}")); }, FailsWith("line 2", "10.5 kg"));
}

TEST_F(Inference, PointsOutTotalsAndValuesThatLookAlike) {
  const std::string yaml = Infer("town,y", [](int row) {
    return row == 59 ? "Total,0" : fmt::format("{},{}", row == 7 ? "OSLO" : "Oslo", row % 2);
  });
  const std::string alike = R"("Oslo" and "OSLO" count as two values)";
  EXPECT_THAT(yaml, HasSubstr(alike));
  const Recorder run =
      Trained(Resolve(ParseSpec(yaml, std::vector<std::string>{"train.steps=1"}), 1));
  EXPECT_THAT(run.log, testing::AllOf(HasSubstr(alike), HasSubstr("looks like totals")));
}

TEST_F(Inference, FindsColumnsByPlaceWhereThereIsNoHeader) {
  const auto line = [](int row) { return fmt::format("{}, {}", row * 0.5, "ab"[row % 2]); };
  EXPECT_EQ(Load(Infer(line(1), line, "column2")).inputs[0].rows, 61);
  EXPECT_THAT([&] { Infer(line(1), line); }, FailsWith("looks like values", "column2"));
}

TEST_F(Inference, AnyNameOfAColumnStaysText) {
  Random random(0, "names");
  for (int trial = 0; trial < 60; ++trial) {
    std::string name = trial == 0 ? "null" : "";
    for (int i = 0; i < 4 && trial > 0; ++i)
      name += "#:-[{*&!|>'%@,?~\n\x1b a"[random.Below(i % 3 == 0 ? 16 : 20)];
    const std::string yaml = Infer(fmt::format("\"{0}\",\"{0}!\",y", name), [](int row) {
      return fmt::format("{},7,{}", row * 0.5, row % 2);
    });
    EXPECT_THAT(ParseSpec(yaml).model().inputs(0).columns(), ElementsAre(name)) << yaml;
    EXPECT_THAT(yaml, testing::Not(HasSubstr("\x1b")));
  }
}

TEST_F(Inference, DatesAreNeverReadInAGuessedOrder) {
  const auto dated = [&](int days, const char* format) {
    return Infer("when,y", [&](int row) {
      return fmt::format(fmt::runtime(format), 1 + row % days, 1 + row % 5, row % 2);
    });
  };
  const auto clean = [&](int days) {
    return Load(dated(days, "2024-0{1}-{0:02},{2}")).inputs[0].numbers;
  };
  const std::vector<float> wanted = clean(12);
  const std::string ambiguous = dated(12, "{0}/{1}/2024,{2}");
  EXPECT_THAT([&] { Load(ambiguous); }, FailsWith("model.inputs.when.date.day_first"));
  EXPECT_EQ(Load(ambiguous, {"model.inputs.when.date.day_first=true"}).inputs[0].numbers, wanted);
  EXPECT_EQ(Load(dated(20, "{0}.{1}.24,{2}")).inputs[0].numbers, clean(20));
  EXPECT_EQ(Load(dated(20, "{1}/{0}/2024,{2}")).inputs[0].numbers, clean(20));
}

TEST_F(Inference, AWordForAMissingLabelIsNoClass) {
  for (const auto& labels : {std::array{"f", "m", "NA"}, std::array{"0", "1.0", "NA"}}) {
    const std::string yaml =
        Infer("x,y", [&](int row) { return fmt::format("{},{}", row * 0.5, labels[row % 3]); });
    EXPECT_THAT(NotesOfInferredSpec(yaml), ElementsAre(HasSubstr("\"NA\" is read as a missing")));
    EXPECT_EQ(Load(yaml).preprocessing.heads(0).vocabularies(0).words_size(), 2);

    v1::JobSpec by_hand = Resolve(ParseSpec(yaml), 1);
    by_hand.mutable_data()->clear_missing();
    std::string log;
    LoadDataset(by_hand, {}, [&](std::string_view line) { log += line; });
    EXPECT_THAT(log, HasSubstr("\"NA\" counts as a value unless data.missing"));
  }
}

TEST_F(Inference, TakesNeitherUnspacedTextNorMonthsForIds) {
  const std::string yaml = Infer("review,protein,month,hash,y", [](int row) {
    return fmt::format("很好{0},MKV{1:L<{2}},{3}-{4:02},{0:f>32},{5}", row, "", 20 + row,
                       2000 + row / 12, 1 + row % 12, row % 2);
  });
  EXPECT_THAT(NotesOfInferredSpec(yaml), ElementsAre(HasSubstr("\"hash\" is left out")));
  const v1::ModelSpec model = ParseSpec(yaml).model();
  ASSERT_EQ(model.inputs_size(), 3);
  EXPECT_EQ(model.inputs(0).text().unit(), v1::TextInput::UNIT_CHARACTERS);
  EXPECT_EQ(model.inputs(1).text().unit(), v1::TextInput::UNIT_CHARACTERS);
  EXPECT_TRUE(model.inputs(2).has_date());
  EXPECT_EQ(Load(yaml).inputs.size(), 3U);
}

TEST_F(Inference, KeepsAColumnThatMayVaryInTheUnreadRows) {
  const auto kind = [](const char* word, bool has_unread_rows) {
    Column column = ScalarColumn();
    for (; column.rows < 30; ++column.rows) column.AddWord(word);
    return ProfileColumn("store", column, {}, {.has_unread_rows = has_unread_rows}).kind;
  };
  EXPECT_EQ(kind("north", false), Profile::kUseless);
  EXPECT_EQ(kind("north", true), Profile::kCategory);
  EXPECT_EQ(kind("NA", true), Profile::kCategory);
  EXPECT_EQ(kind("7", true), Profile::kNumber);
}

TEST_F(Inference, WritesNothingThatWouldBeRefusedLater) {
  known_.mutable_data()->set_validation_fraction(0);
  const std::string yaml = Infer(
      "dna,y", [](int row) { return fmt::format("ACG{:T<{}},{}", "", 6 + row % 9, row % 2); });
  const v1::JobSpec spec = Resolve(ParseSpec(yaml, std::vector<std::string>{"train.steps=1"}), 1);
  EXPECT_FALSE(spec.train().has_early_stopping());
  EXPECT_FALSE(spec.model().inputs(0).alphabet().has_length());
  Trained(spec);

  known_.mutable_data()->add_train(scratch_.Write("steps.jsonl", R"({"x": [1, 2], "y": [0, 1]})"));
  EXPECT_THAT([&] { InferSpec(known_, "y", v1::Head::TASK_CLASSIFICATION); },
              FailsWith("\"y\" holds lists", "each step"));
}

TEST_F(Inference, RowsWithoutLabelsArePredictedButNotEvaluated) {
  for (const int values : {2, 60}) {
    const std::string yaml =
        Infer("x,y", [&](int row) { return fmt::format("{},{}", row * 0.5, row % values); });
    v1::JobSpec spec = Resolve(ParseSpec(yaml, std::vector<std::string>{"train.steps=1"}), 1);
    const Recorder run = Trained(spec);
    spec.mutable_data()->add_test(scratch_.Write("new.csv", "x,y\n1,\n,\n2,\n"));
    spec = ResolveForFiles(spec, spec.data());
    int rows = 0;
    Predict(spec, run.best().bytes, [&](const v1::Predictions& part) { rows += part.rows_size(); });
    EXPECT_EQ(rows, 3);
    EXPECT_THAT([&] { EvaluateSnapshot(spec, run.best().bytes); },
                FailsWith("nothing to evaluate"));
  }
}

TEST(Dates, ReadAlikeHoweverTheyAreSpelt) {
  constexpr double kDay = 19767;
  for (const char* text : {"2024-02-14", "2024/2/14", "14.02.2024", "14 Feb 2024", "14-feb-24",
                           "February 14, 2024", "2024-02-14 12:00 AM"}) {
    EXPECT_EQ(ReadDate(text).day_first, kDay) << text;
  }
  for (const char* text :
       {"2024-02-14T18:00:00Z", "2024-02-14 18:00:00.000+01:00", "2/14/24 6:00 PM"}) {
    EXPECT_EQ(ReadDate(text).month_first, kDay + 0.75) << text;
  }
  for (const char* text : {"2023-02-29", "2024-02-14 or so", "14 Foo 2024", "1.2.3", "2024"}) {
    EXPECT_FALSE(ReadDate(text).day_first || ReadDate(text).month_first) << text;
  }
}

TEST_F(Inference, BinsFillOneAfterAnother) {
  const std::string yaml =
      Infer("x,y", [](int row) { return fmt::format("{},{}", row % 5 * 10, row % 2); });
  const v1::JobSpec spec = Resolve(
      ParseSpec(yaml,
                std::vector<std::string>{"model.inputs.0.number={bins: 2, standardize: false}"}),
      1);
  const Dataset data = LoadDataset(spec, {}, {});
  EXPECT_THAT(data.preprocessing.inputs(0).bins(0).edges(), ElementsAre(0, 20, 40));
  const at::Tensor values =
      MakeBatch(data, spec.model(), std::array<int64_t, 2>{1, 3}).inputs[0].values;
  EXPECT_THAT(std::span(values.data_ptr<float>(), values.numel()),
              ElementsAre(10, 0, -0.5, 30, 0.5, 0));
}

}  // namespace
}  // namespace reprise::test
