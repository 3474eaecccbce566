#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/base/random.h"
#include "tests/files/writers.h"
#include "tests/support/sandbox.h"

namespace reprise {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

class OwnData : public Sandbox {
 protected:
  OwnData() {
    Random random(0, "houses");
    std::string text = "id,size,town,kind,price\n";
    for (int row = 1; row <= 200; ++row) {
      const int64_t size = 20 + random.Below(100);
      const bool coast = row % 2 == 0;
      const char* town = coast ? "coast" : "inland";
      const char* kind = size > 70 ? "=large" : "-1";
      const int64_t price = size * 1000 + (coast ? 50000 : 0);
      text += fmt::format("{},{},{},{},{}\n", row, size, town, kind, price);
      json_lines_ +=
          json{{"id", row}, {"size", size}, {"town", town}, {"kind", kind}, {"price", price}}
              .dump() +
          "\n";
    }
    houses_ = folder_.Write("houses.csv", text);
  }

  std::string Learn(const std::string& data, const std::string& target,
                    const std::string& epochs = "40") {
    return NewRun({"submit", data, "--target", target, "train.epochs=" + epochs, "-f"});
  }

  std::string json_lines_;
  std::string houses_;
};

TEST_F(OwnData, GoesFromAFileToPredictionsInTheTargetsUnitsWithoutTheFile) {
  const std::string run = Learn(houses_, "price");
  const std::string printed =
      folder_.Write("houses.yaml", Ok({"init", houses_, "--target", "price"}));
  ExpectTwins(run, NewRun({"submit", printed, "train.epochs=40", "-f"}));
  std::filesystem::remove(houses_);

  // Reordered, with an extra column, a new category, a missing value and no target.
  const std::string fresh = folder_.Write(
      "new.csv", "kind;extra;town;size\n-1;a;inland;40\n=large;b;coast;100\n-1;c;moon;\n");
  const std::vector<std::string> lines = absl::StrSplit(Ok({"predict", run, fresh}), '\n');
  ASSERT_EQ(lines.size(), 5);
  EXPECT_EQ(lines[0], "price");
  EXPECT_NEAR(std::stod(lines[1]), 40000, 8000);
  EXPECT_NEAR(std::stod(lines[2]), 150000, 8000);
  EXPECT_THAT(Cli({"evaluate", run, fresh}).err, HasSubstr("has no column \"price\""));
  EXPECT_EQ(Cli({"predict", run, houses_}).status, 2);
}

TEST_F(OwnData, PredictsAndEvaluatesClasses) {
  const std::string run = Learn(houses_, "kind");
  const std::string fresh = folder_.Write(
      "new.csv",
      "size,town,price,kind\n25,coast,75000,-1\n115,coast,165000,=large\n30,c\xe9,30000,=large\n");
  EXPECT_THAT(Cli({"predict", run, fresh}).err, HasSubstr("data.encoding"));
  const std::string latin = "data.encoding=latin1";
  EXPECT_THAT(
      Ok({"predict", run, fresh, latin}),
      ContainsRegex("^kind,kind_probability,[^\n]*\n-1,[01][^\n]*\n'=large,[01][^\n]*\n-1,"));
  EXPECT_EQ(json::parse(Ok({"predict", run, fresh, latin, "--json"}))[1]["kind"], "=large");
  const json evaluation = json::parse(Ok({"evaluate", run, fresh, latin, "--json"}));
  EXPECT_EQ(evaluation["metrics"]["accuracy"], 2.0 / 3);
  EXPECT_EQ(evaluation["confusion"][0]["classes"], json({"=large", "-1"}));
  EXPECT_EQ(evaluation["confusion"][0]["counts"], json({{1, 1}, {0, 1}}));
  EXPECT_THAT(Ok({"evaluate", run, fresh, latin}), ContainsRegex("\n=large +1 +1\n"));

  std::string many = "size,town,price\n";
  for (int row = 0; row < 120'000; ++row) many += "25,coast,75000\n";
  EXPECT_EQ(std::ranges::count(Ok({"predict", run, folder_.Write("many.csv", many)}), '\n'),
            120'001);
}

TEST_F(OwnData, ADryRunReportsAndQueuesNothing) {
  const std::string report = Ok({"submit", houses_, "--target", "price", "--dry-run"});
  EXPECT_THAT(report, HasSubstr("160 to train on, 20 to validate, 20 to test"));
  EXPECT_THAT(report, HasSubstr("input categories (category): town, kind"));
  EXPECT_THAT(report, HasSubstr("dense1 (dense): a vector of 64"));
  const json linear = json::parse(
      Ok({"submit", houses_, "--target", "price", "model.trunk=null", "--dry-run", "--json"}));
  EXPECT_EQ(linear["parameter_count"], 6 * 8 + (1 + 2 * 8) + 1);
  EXPECT_GT(linear["first_loss"], 0);
  const Finished misfit =
      Cli({"submit", houses_, "--target", "price", "model.trunk=[{conv: 3}]", "--dry-run"});
  EXPECT_EQ(misfit.status, 2);
  EXPECT_THAT(misfit.err, HasSubstr("conv1"));
  EXPECT_THAT(Cli({"submit", houses_}).err, HasSubstr("--target"));
  EXPECT_THAT(Cli({"submit", houses_, "--target", "prise"}).err, HasSubstr("did you mean `price`"));
  EXPECT_EQ(json::parse(Ok({"list", "--json"})).size(), 0);
}

TEST_F(OwnData, RefusesATableThatCannotFitBeforeItIsLoaded) {
  std::string text = "x,y\n";
  while (text.size() < 16 << 20) text += "1.500000,0\n2.500000,1\n";
  const std::string file = folder_.Write("huge.csv", text);
  std::filesystem::resize_file(file, uintmax_t{8} << 40);  // A hole, which takes no disk.
  EXPECT_THAT(Cli({"submit", file, "--target", "y", "-f"}).err,
              ContainsRegex("huge.csv needs about .* GB"));
}

TEST_F(OwnData, JsonLinesAndParquetGiveOneRun) {
  EXPECT_EQ(HistoryOf(Learn(folder_.Write("houses.jsonl", json_lines_), "kind", "2")),
            HistoryOf(Learn(folder_.Write("houses.parquet", test::ParquetFile(json_lines_)), "kind",
                            "2")));
}

TEST_F(OwnData, LearnsAFolderOfImagesAndNoticesWhenOneChanges) {
  for (int i = 0; i < 10; ++i) {
    folder_.Write(fmt::format("photos/dark/{}.png", i),
                  test::PngFile(2, 2, std::string(12, '!' + i)));
    folder_.Write(fmt::format("photos/light/{}.jpg", i),
                  test::JpegFile(3, 3, std::string(27, 'p' + i)));
  }
  const std::string run = NewRun({"submit", folder_.path() / "photos", "--target", "label",
                                  "train.epochs=12", "optimizer.schedule=fixed", "-f"});
  const std::string unlabelled = folder_.Write("new/a.png", test::PngFile(1, 1, "zzz"));
  const std::string table = Ok({"predict", run, folder_.path() / "new"});
  EXPECT_THAT(table, StartsWith("file,label,"));
  EXPECT_THAT(table, HasSubstr("new/a.png,light,"));
  EXPECT_EQ(Ok({"predict", run, unlabelled}), table);

  std::filesystem::rename(folder_.path() / "photos", folder_.path() / "moved");
  Ok({"resume", run, "train.epochs=13", "data.train=" + (folder_.path() / "moved").string(), "-f"});
  folder_.Write("moved/dark/0.png", test::PngFile(1, 1, "abc"));
  EXPECT_THAT(Cli({"resume", run, "train.epochs=14", "-f"}).err,
              ContainsRegex("an image of .* has changed"));
}

}  // namespace
}  // namespace reprise
