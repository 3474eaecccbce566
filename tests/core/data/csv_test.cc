#include <nlohmann/json.hpp>

#include "core/base/file.h"
#include "tests/core/data/reading.h"

namespace reprise::test {
namespace {

std::string ReadPrices(std::string_view bytes, const std::vector<std::string>& overrides = {}) {
  return Read("t.csv", bytes, {{{"size", "price"}, CellType::kNumber}, {{"town"}, CellType::kText}},
              overrides);
}

auto ReadingPrices(const std::string& bytes, const std::vector<std::string>& overrides = {}) {
  return [=] { ReadPrices(bytes, overrides); };
}

TEST(Csv, ReadsAFileAsPeopleSaveItLikeTheCleanOne) {
  const std::string clean = ReadPrices("size,town,price\n1.5,Malmö,1200\n-2,St Ives,\n");
  EXPECT_EQ(clean, "1.5|1200|-2|nan\nMalmö|St Ives\n");
  for (const char* saved : {
           "\xef\xbb\xbfsize,town,price\r\n1.5,Malmö,1200\r\n-2,St Ives,NA\r\n",
           "size,town,price\r1.5,Malmö,1200\r-2,St Ives,?",
           "size;town;price\n1,5;Malmö;1.200\n-2;St Ives;n/a\n",
           "sep=;\nsize;town;price\n1.5;Malmö;1 200\n−2;St Ives;\n",
           "size\ttown\tprice\n1.5\tMalmö\t1,200.00\n-2\tSt Ives\t\n",
           "size, town, price\n1.5, \"Malmö\", 1200\n-2, St Ives , ?\n",
           "\"size\",\"town\",\"price\"\n\"1,5\",\"Malmö\",\"1200\"\n\"-2\",\"St Ives\",\"\"\n",
           "\n\nsize,town,price\n\n1.5,Malmö,1200\n,,\n  \n-2,St Ives,\n,,\n\n",
           "House prices\n\nsize,town,price\n1.5,Malmö,1200\n-2,St Ives,\n",
           "House prices,,\n,,\nsize,town,price\n1.5,Malmö,1200\n-2,St Ives,\n",
           ",price,note,town,size,\n0,1.2e3,\"two\nlines, here\",Malmö,1.50,\n1,,,St Ives,-2,\n",
       }) {
    EXPECT_EQ(ReadPrices(saved), clean) << saved;
  }
  EXPECT_EQ(
      ReadPrices("size,town,price\n1.5,Malm\xf6,1200\n-2,St Ives,\n", {"data.encoding=latin1"}),
      clean);
  EXPECT_EQ(ReadPrices("|note\n1.5,Malmö,1200\n-2,St Ives,-99\n",
                       {"data.columns=[size, town, price]", "data.missing=-99"}),
            clean);
}

TEST(Csv, NamesTheLineAndColumnOfAFault) {
  const std::string top = "size,town,price\n1,\"a\nb\",2\n\n";
  EXPECT_THAT(ReadingPrices(top + "1,c\n1,d,2\n"),
              FailsWith("t.csv, line 5: 2 fields", "3 columns"));
  EXPECT_THAT(ReadingPrices(top + "1,c,dear\n"),
              FailsWith("t.csv, line 5, column \"price\": \"dear\" is not a number"));
  EXPECT_THAT(ReadingPrices(top + "1,c,1e99\n"), FailsWith("line 5", "1e99"));
  EXPECT_THAT(ReadingPrices(top + "1,caf\xe9,2\n"), FailsWith("line 5", "0xe9", "data.encoding"));
  EXPECT_THAT(ReadingPrices(top + "1,c,\"2\n1,d,2\n"), FailsWith("line 5", "never closes"));
  EXPECT_THAT(ReadingPrices("size,twon,price\n1,a,2\n"),
              FailsWith("no column \"town\"", "did you mean `twon`"));
  EXPECT_THAT(ReadingPrices("size,town,price,size\n1,a,2,3\n"),
              FailsWith("2 columns named \"size\""));
  EXPECT_THAT(ReadingPrices("size,town,price\n"), FailsWith("has no examples"));
  EXPECT_THAT(ReadingPrices(""), FailsWith("is empty"));
}

TEST(Csv, AsksWhereAMarkCouldMeanTwoThings) {
  const std::string bytes = "size;town;price\n1;a;1,200\n";
  EXPECT_THAT(ReadingPrices(bytes), FailsWith("\"1,200\"", "data.decimal"));
  EXPECT_EQ(ReadPrices(bytes, {"data.decimal=,"}), "1|1.2\na\n");
  EXPECT_EQ(ReadPrices(bytes, {"data.decimal=."}), "1|1200\na\n");
}

TEST(Csv, KeepsRowsAndLineNumbersAcrossBlocks) {
  std::string bytes = "size,town,price\r\n";
  std::string expected;
  for (int row = 0; row < 20'000; ++row) {
    bytes += fmt::format("{},\"{:é<60}\r\n.\",7\r\n", row, row % 3);
    expected += fmt::format("{}|7|", row);
  }
  expected.back() = '\n';
  EXPECT_TRUE(ReadPrices(bytes).starts_with(expected));
  EXPECT_THAT(ReadingPrices(bytes + "x,a,1\r\n"), FailsWith("line 40002, column \"size\""));
}

TEST(Csv, ReadsTheSpectrumOfRealQuirks) {
  const char* data = std::getenv("REPRISE_DATA");
  if (data == nullptr) GTEST_SKIP() << "REPRISE_DATA is not set";
  const std::filesystem::path folder = std::filesystem::path(data) / "csv_spectrum";
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder / "csvs")) {
    const auto rows = nlohmann::json::parse(
        ReadWholeFile((folder / "json" / entry.path().filename()).replace_extension("json"), 9999));
    std::vector<Field> fields;
    std::string expected;
    for (const auto& [name, first] : rows[0].items()) {
      fields.push_back({{name}, CellType::kText});
      for (const auto& row : rows) {
        const std::string cell = row[name];
        expected += (cell.empty() ? "-" : cell) + "|";
      }
      expected.back() = '\n';
    }
    std::erase(expected, '\r');
    EXPECT_EQ(Read("t.csv", ReadWholeFile(entry.path(), 9999), fields), expected) << entry.path();
    ++files;
  }
  EXPECT_GT(files, 10);
}

}  // namespace
}  // namespace reprise::test
