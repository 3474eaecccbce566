#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/sandbox.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

using nlohmann::json;
using testing::ContainsRegex;

using InputFaults = Sandbox;

TEST_F(InputFaults, AValueReadsAlikeInAFileAnOverrideASweepAndAFilter) {
  const std::string written = absl::StrReplaceAll(
      kSpiralsSpec,
      {{"name: spirals", "experiment: 010"}, {"1e-2", "1e-3"}, {"epochs: 3", "steps: 1e4"}});
  // They all wait for a run that never ends.
  Ok({"server", "start"});
  client_.Open({});
  Ok({"submit", folder_.Write("written.yaml", written), "--after=1"});
  Submit({"experiment=010", "optimizer.lr=1E-3", "train.steps=10000", "--after=1"});
  Ok({"sweep", spec_, "experiment=choice(010,10,no)", "optimizer.lr=choice(0.001)",
      "train.steps=choice(1E4)", "--after=1"});

  const auto found = [&](const std::string& filter) {
    return Ok({"list", "--where", filter, "--sort", "id", "--columns", "id", "--csv"});
  };
  for (const std::string rate : {"1e-3", "1E-3", "0.001"}) {
    EXPECT_EQ(found("train.steps = 1e4 and optimizer.lr = " + rate), "id\n2\n3\n4\n5\n6\n") << rate;
  }
  EXPECT_EQ(found("experiment = 010"), "id\n2\n3\n4\n");
  EXPECT_EQ(found("experiment = no"), "id\n6\n");
}

TEST_F(InputFaults, ATableAsASpreadsheetSavesItGivesTheSameRunAsTheCleanOne) {
  std::string clean = "a,b,y\n";
  std::string saved = "\ufeffPrices;;\r\n;;\r\nnote;a;b;y\r\n";
  for (int i = 0; i < 100; ++i) {
    clean += fmt::format("{}.5,{},{}\n", i % 7, i % 11, i % 5);
    saved += fmt::format("\"two\r\nlines\"; {},5; {}; {}\r\n\r\n", i % 7, i % 11, i % 5);
  }
  folder_.Write("table.csv", clean);
  ASSERT_EQ(Program({"gzip", folder_.Write("saved.csv", saved)}).Wait().status, 0);
  const std::string spec = folder_.Write("table.yaml", kTableSpec);
  const std::string run = NewRun({"submit", spec});
  const std::string twin =
      NewRun({"submit", spec, "data.train=" + (folder_.path() / "saved.csv.gz").string()});
  Ok({"wait", run, twin});
  EXPECT_EQ(HistoryOf(run).at("train/loss").size(), 6);
  EXPECT_EQ(HistoryOf(run), HistoryOf(twin));
}

TEST_F(InputFaults, BytesThatAreNotUtf8AreLocatedAndBreakNoList) {
  folder_.Write("table.csv", TableCsv(64) + "1,\xf0,2\n");
  const std::string spec = folder_.Write("table.yaml", kTableSpec);
  EXPECT_THAT(Cli({"submit", spec, "-f"}).err, ContainsRegex("line 66.*data.encoding"));
  EXPECT_THAT(Cli({"submit", spec, "data.encoding=latin1", "-f"}).err,
              ContainsRegex("line 66.*\"ð\" is not a number"));
  const json runs = json::parse(Ok({"list", "--json"}));
  EXPECT_THAT(runs.at(1).at("error").get<std::string>(), ContainsRegex("line 66"));
  EXPECT_THAT(Ok({"list"}), ContainsRegex("2 +table +failed.*1 +table +failed"));
}

TEST_F(InputFaults, WordsFirstSeenAtPredictionArePassedOver) {
  std::string reviews = "review,liked\n";
  for (int i = 0; i < 100; ++i) {
    reviews += fmt::format("film {0} was so good,yes\nfilm {0} was so dull,no\n", i);
  }
  const std::string run = NewRun({"submit", folder_.Write("reviews.csv", reviews), "--target",
                                  "liked", "train.epochs=20", "-f"});
  const std::string fresh =
      folder_.Write("new.csv", "review\nplay was so good\nplay was so dull\nwholly novel words\n");
  EXPECT_THAT(Ok({"predict", run, fresh}), ContainsRegex("\nyes,[^\n]*\nno,[^\n]*\n(yes|no),"));
}

}  // namespace
}  // namespace reprise
