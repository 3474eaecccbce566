#include "core/data/dataset.h"

#include <algorithm>
#include <set>

#include "core/base/random.h"
#include "core/data/order.h"
#include "core/kernels/images.h"
#include "core/spec/load.h"
#include "core/spec/resolve.h"
#include "tests/core/support/cases.h"

namespace reprise::test {
namespace {

using testing::ElementsAre;

class Data : public testing::Test {
 protected:
  Dataset Load(const std::string& rows, const std::string& inputs,
               const std::vector<std::string>& overrides = {}) {
    const std::string yaml = fmt::format(
        "data: {{train: {}}}\nmodel: {{inputs: {}, heads: {{target: y, task: classification}}}}",
        scratch_.Write("train.csv", rows), inputs);
    return LoadDataset(Resolve(ParseSpec(yaml, overrides), 1), {},
                       [&](std::string_view line) { log_ += line; });
  }
  // Trains on all the rows, and holds out these.
  std::vector<std::string> HeldOut(const std::string& rows) const {
    return {"data.validation=" + scratch_.Write("held.csv", rows), "data.test_fraction=0"};
  }

  Scratch scratch_;
  std::string log_;
};

TEST_F(Data, TheSplitIsShuffledStratifiedAndOwesNothingToTheSeed) {
  std::string rows = "x,y\n0,rare\n";
  for (int i = 0; i < 1000; ++i) rows += fmt::format("{},{}\n", i, i < 900 ? "a" : "b");
  const Dataset data = Load(rows, "{columns: x}");
  for (const Split split : {Split::kValidation, Split::kTest}) {
    EXPECT_EQ(data.rows(split).size(), 100);
    EXPECT_EQ(std::ranges::count_if(data.rows(split), [](int64_t row) { return row > 900; }), 10);
    EXPECT_NEAR(static_cast<double>(data.rows(split)[45]), 450, 150);
  }
  EXPECT_EQ(data.rows(Split::kTrain)[0], 0);
  EXPECT_EQ(Load(rows, "{columns: x}", {"seed=5"}).split_rows, data.split_rows);
  EXPECT_NE(Load(rows, "{columns: x}", {"data.split_seed=5"}).split_rows, data.split_rows);

  const std::string other = scratch_.Write("other.csv", "y,x\nb,1\nc,2\n");
  const Dataset beside =
      Load(rows, "{columns: x}",
           {fmt::format("data.train=[{}, {}]", other, (scratch_.path() / "train.csv").string())});
  EXPECT_TRUE(std::ranges::equal(beside.rows(Split::kTest), data.rows(Split::kTest), {},
                                 [](int64_t row) { return row - 2; }));
}

TEST_F(Data, PreprocessingIsFittedOnTheTrainingRowsAlone) {
  const Dataset data =
      Load("a,b,c,y\n1,5,red,10\n3,5,red,9\n,5,blue,9\n",
           "[{columns: [a, b]}, {columns: c, category: {}}]", HeldOut("y,c,b,a\n9,green,,102\n"));
  EXPECT_THAT(data.inputs[0].numbers, ElementsAre(-1, 0, 0, 1, 0, 0, 0, 0, 1, 100, 0, 0));
  EXPECT_THAT(data.inputs[1].codes, ElementsAre(1, 1, 2, 0));
  EXPECT_THAT(data.preprocessing.heads(0).vocabularies(0).words(), ElementsAre("9", "10"));
}

TEST_F(Data, EachColumnOfCategoriesHasItsOwnVocabulary) {
  const Dataset data = Load("a,b,y\nred,blue,0\ngreen,red,1\ngreen,blue,1\n",
                            "{columns: [a, b], category: {}}", HeldOut("a,b,y\nblue,green,0\n"));
  EXPECT_THAT(data.inputs[0].codes, ElementsAre(2, 4, 1, 5, 1, 4, 0, 3));
}

TEST_F(Data, HeldOutLabelsThatTrainingNeverSawAreShown) {
  const std::string rows = "x,y\n1,<=50K\n2,>50K\n";
  EXPECT_THAT([&] { Load(rows, "{columns: x}", HeldOut("x,y\n1,<=50K.\n2,>50K.\n")); },
              FailsWith("\"<=50K.\"", "\"<=50K\""));
  Load(rows, "{columns: x}", HeldOut("x,y\n1,<=50K\n2,>50K\n3,odd\n"));
  EXPECT_THAT(log_, testing::HasSubstr("1 of the 3 validation labels"));
}

TEST_F(Data, TextBecomesWordsCharactersOrHashedPairs) {
  const std::string rows = "t,y\nThe cat  the,a\n,b\n";
  const auto codes = [&](const std::string& settings) {
    return Load(rows, fmt::format("{{columns: t, text: {}, layers: bag}}", settings),
                HeldOut("t,y\nthe cat,a\n"))
        .inputs[0]
        .codes;
  };
  EXPECT_THAT(codes("{lowercase: true}"), ElementsAre(1, 2, 1, 0, 1, 2));
  EXPECT_THAT(codes("{lowercase: true, min_count: 2}"), ElementsAre(1, 0, 1, 0, 1, 0));
  EXPECT_THAT(codes("{unit: characters, max_length: 2}"), ElementsAre(1, 2, 0, 0, 2));
  const std::vector<int32_t> pairs = codes("{lowercase: true, ngrams: 2}");
  ASSERT_EQ(pairs.size(), 7 + 3 + 5);
  EXPECT_EQ(pairs[4], pairs[13]);  // "the cat", in both rows.
  EXPECT_NE(pairs[4], pairs[5]);
}

TEST_F(Data, DnaIsReadInEitherCaseAndPadded) {
  const auto load = [&](const std::string& dna, const std::string& settings) {
    return Load("s,y\n" + dna + ",a\nA,b\n", fmt::format("{{columns: s, alphabet: {}}}", settings),
                {"data.validation_fraction=0"});
  };
  EXPECT_THAT(load("cUNg", "{length: 5, padding: left}").inputs[0].codes,
              ElementsAre(-1, 1, 3, -1, 2, -1, -1, -1, -1, 0));
  EXPECT_THAT(load("T", "{length: 2}").inputs[0].codes, ElementsAre(3, -1, 0, -1));
  EXPECT_THAT([&] { load("AXA", "{}"); }, FailsWith("row 1: \"X\" is not in the alphabet"));
  EXPECT_THAT([&] { load("AAA", "{length: 2}"); }, FailsWith("row 1: 3 letters"));
}

TEST(BatchOrder, VisitsEachRowOnceAnEpochInANewOrder) {
  Random random(1, "orders");
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<int64_t> rows(20 + random.Below(50));
    std::ranges::generate(rows, [next = 0]() mutable { return next += 2; });
    const bool streams = trial % 2 == 0;
    BatchOrder order(rows, 1 + random.Below(30), streams, trial);
    std::set<std::vector<int64_t>> orders;
    for (int64_t epoch = 0; epoch < 2; ++epoch) {
      std::vector<int64_t> seen;
      for (int64_t batch = 0; batch < order.batches(); ++batch)
        std::ranges::copy(order.Rows(epoch, batch), std::back_inserter(seen));
      EXPECT_TRUE(std::ranges::is_permutation(seen, rows));
      orders.insert(seen);
    }
    EXPECT_EQ(orders.size(), streams ? 1 : 2);
  }
}

TEST(Images, AreFlippedShiftedAndStandardised) {
  const std::array<uint8_t, 6> pixels{2, 4, 6, 8, 10, 12};
  const std::array<kernels::ImageSource, 3> sources{
      {{pixels.data()}, {pixels.data(), true}, {pixels.data(), true, 1, -1}}};
  std::array<float, 18> out{};
  kernels::GatherImages(sources, 2, 3, std::array{2.F}, std::array{2.F}, out.data());
  EXPECT_THAT(out, ElementsAre(0, 1, 2, 3, 4, 5, 2, 1, 0, 5, 4, 3, -1, -1, -1, 1, 0, -1));
}

TEST(Reber, MarksWhatMayFollowEachSymbol) {
  const v1::JobSpec spec = CaseSpec("reber");
  const Table table =
      ReadTable(spec.data(), {{{"symbols"}, CellType::kText}, {{"next"}, CellType::kNumber}}, {});
  const Column& symbols = table.columns[0];
  for (int64_t row = 0; row < symbols.rows; ++row) {
    std::string text;
    for (int64_t i = symbols.begin(row); i < symbols.begin(row + 1); ++i)
      text += symbols.dictionary.words()[symbols.codes[i]];
    EXPECT_THAT(text += 'E',
                testing::MatchesRegex("B[TP]B(TS*XS|(TS*XX|P)(T*VPX)*T*V(V|PS))E[TP]E"));
    EXPECT_EQ(text[1], text[text.size() - 2]);
    for (int64_t i = 0; i < symbols.length(row); ++i) {
      EXPECT_EQ(table.columns[1].numbers[(symbols.begin(row) + i) * 7 +
                                         std::string_view("BTPSXVE").find(text[i + 1])],
                1);
    }
  }
}

}  // namespace
}  // namespace reprise::test
