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

TEST(Csv, RefusesStrayQuotesThatWouldSwallowRows) {
  const std::string top = "size,town,price\n1,\"a \"\"b\"\"\nc\" ,2\n1,\"d\" e,2\n1,5\" f,2\n";
  EXPECT_EQ(ReadPrices(top), "1|2|1|2|1|2\na \"b\"\nc|d e|5\" f\n");
  EXPECT_THAT(ReadingPrices(top + "1,\"great,2\n1,g,2\n1,12\" disc,2\n"),
              FailsWith("t.csv, line 6: a quote opens here", "data.quotes=false"));
  EXPECT_THAT(ReadingPrices("size\ttown\tprice\n1\t\"great\t2\n1\twow\" he said\t2\n1\ta\t2\n"),
              FailsWith("line 2: a quote opens here"));
}

TEST(Csv, ReadsQuotesAsCharactersWhereAsked) {
  EXPECT_EQ(ReadPrices("size,town,price\n1,\"great,2\n1, \"g\",2\n1,12\" disc,2\n,\",\n",
                       {"data.quotes=false"}),
            "1|2|1|2|1|2|nan|nan\n\"great|\"g\"|12\" disc|\"\n");
}

TEST(Csv, AWholeNumberIsOneWordWithOrWithoutAZeroFraction) {
  const auto words = [](const char* bytes, const std::vector<std::string>& overrides) {
    return Read("t.csv", bytes, {{{"y"}, CellType::kText}}, overrides);
  };
  EXPECT_EQ(words("y\n0\n0.0\n-10.00\n010\n10\n1.50\nv1.0\n.0\n9.0\n", {"data.missing=9"}),
            "0|0|-10|010|10|1.50|v1.0|.0|-\n");
  EXPECT_EQ(words("y\n1.000\n", {"data.decimal=,"}), "1.000\n");
}

TEST(Csv, KeepsBlankRowsThatAreToBeAnswered) {
  const auto read = [](const std::string& bytes, bool header = true) {
    const Scratch scratch;
    v1::DataSpec data;
    data.add_test(scratch.Write("t.csv", bytes));
    data.set_header(header);
    const Field first{{header ? "a" : "column1"}, CellType::kNumber};
    return Show(ReadTable(data, {first}, [](std::string_view) {}).columns[0]);
  };
  EXPECT_EQ(read("a,b\r\n,\r\n1,2\r\n\r\n,\r\n-1,2\r\n,\r\n,"), "nan|1|nan|-1");
  EXPECT_EQ(read("a\n1\n\"\"\n2\n\"\"\n\n"), "1|nan|2|nan");
  EXPECT_EQ(read(",\n1,2\n", /*header=*/false), "nan|1");
  EXPECT_THAT([&] { read("a,b,c\n1,2,3\n,\n1,2,3\n"); }, FailsWith("line 3: 2 fields"));
  std::string gap;
  for (int row = 0; row < 3000; ++row) gap += fmt::format(",{:999}\n", "");
  EXPECT_EQ(std::ranges::count(read("a,b\n1,2\n" + gap + "3,4\n" + gap), '|'), 3001);
}

TEST(Csv, EstimatesTheRowsThatItLeavesUnread) {
  constexpr int kRows = 70'000;
  std::string bytes = "a,b\n";
  for (int row = 0; row < kRows; ++row) bytes += fmt::format("1,{:x<97}\n", "");
  const Scratch scratch;
  v1::DataSpec data;
  data.add_train(scratch.Write("t.csv", bytes));
  for (const int most_rows : {1, kRows}) {
    const Table table = ReadTable(data, {{{"a"}, CellType::kNumber}}, {}, most_rows);
    EXPECT_NEAR(table.columns[0].rows + table.rows_unread, kRows, 5);
  }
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
