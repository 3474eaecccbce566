#include <zlib.h>

#include "core/base/file.h"
#include "tests/core/data/reading.h"
#include "tests/core/support/cases.h"

namespace reprise::test {
namespace {

Field Text(const std::string& name) { return {{name}, CellType::kText}; }
Field Numbers(const std::string& name) { return {{name}, CellType::kNumber}; }

std::string Gzipped(const std::string& bytes, int times = 1) {
  const Scratch scratch;
  const std::string path = scratch.path() / "packed";
  gzFile file = gzopen(path.c_str(), "wb");
  while (times-- > 0) gzwrite(file, bytes.data(), bytes.size());
  gzclose(file);
  return ReadWholeFile(path, 1 << 30);
}

TEST(JsonLines, ReadsListsNullsAndText) {
  const std::string lines =
      "{\"x\": [[1, 2], null], \"y\": [null, 3], \"day\": \"2024-01-02\", \"other\": 1}\r\n\r\n"
      "{\"y\": [4], \"x\": [[0.5, NaN]], \"day\": null, \"other\": \"mixed\"}";
  const std::string expected = "1|2|nan|nan|0.5|nan [0, 2, 3]\n-|3|4 [0, 2, 3]\n2024-01-02|-\n";
  EXPECT_EQ(Read("t.jsonl", lines, {Numbers("x"), Text("y"), Text("day")}), expected);
  EXPECT_EQ(Read("t.jsonl.gz", Gzipped(lines), {Numbers("x"), Text("y"), Text("day")}), expected);
}

TEST(JsonLines, TellANameFromANumberThatIsNotFinite) {
  EXPECT_EQ(Read("t.jsonl", R"({"isNaN": 1, "x": [NaN, 2], "unread": -Infinity})",
                 {Numbers("isNaN"), Numbers("x")}),
            "1\nnan|2 [0, 2]\n");
}

TEST(JsonLines, RefuseNullStepsThatWouldFillMemory) {
  constexpr int kCount = 1'000'000;
  std::string line = R"({"x": [[0)";
  for (int i = 1; i < kCount; ++i) line += ",0";
  line += "]";
  for (int i = 1; i < kCount; ++i) line += ",null";
  EXPECT_THAT([&] { Read("t.jsonl", line + "]}", {Numbers("x")}); },
              FailsWith("t.jsonl", "the limit is"));
}

TEST(JsonLines, NamesTheLineOfAFault) {
  const auto reading = [](const std::string& lines) {
    return [=] { Read("t.jsonl", lines, {Numbers("x")}); };
  };
  EXPECT_THAT(reading("{\"x\": 1}\n\n{\"x\": \"one\"}"), FailsWith("t.jsonl, line 3"));
  EXPECT_THAT(reading("{\"x\": 1}\n{\"x\": }"), FailsWith("t.jsonl, line 2"));
  EXPECT_THAT(reading("{\"x\": [[1], [1, 2]]}"), FailsWith("row 1", "2 values"));
  EXPECT_THAT(reading("{\"y\": 1}"), FailsWith("no column \"x\""));
  EXPECT_THAT(reading("{\"x\": " + std::string(100'000, '[')), FailsWith("nest at most 32"));
}

TEST(Trees, SplitOnlyOnAsciiSpaces) {
  EXPECT_EQ(Read("t", "(3 (2 8\u00a01/2) (4 (0 a) (1 b)))\r\n(2 c)", {Text("tree"), Text("label")},
                 {"data.format=trees"}),
            "8\u00a01/2|a|b|-|-|c [0, 5, 6]\n2|0|1|4|3|2 [0, 5, 6]\n");
}

TEST(Trees, NameTheirFaults) {
  const auto reading = [](const std::string& line) {
    return [=] { Read("t", "(1 a)\n" + line, {Text("tree")}, {"data.format=trees"}); };
  };
  EXPECT_THAT(reading("(1 (1 a) (1 b)"), FailsWith("line 2", "never closed"));
  EXPECT_THAT(reading("(1 (1 a) (1 b) (1 c))"), FailsWith("line 2", "two trees"));
  EXPECT_THAT(reading("(1 (1 a))"), FailsWith("line 2", "two trees"));
  EXPECT_THAT(reading("(1 a) (1 b)"), FailsWith("line 2, byte 7"));
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "(1 ";
  EXPECT_THAT(reading(deep), FailsWith("at most 2000 deep"));
}

TEST(Lines, TakeTheirColumnsFromThePattern) {
  const std::vector<std::string> pattern{R"(data.pattern=(?P<label>\w+):(?P<n>\S+) (?P<text>.*))"};
  EXPECT_EQ(Read("t", "A:1 How far ?\r\nB:2.5 Who\n", {Text("label"), Numbers("n"), Text("text")},
                 pattern),
            "A|B\n1|2.5\nHow far ?|Who\n");
  EXPECT_THAT([&] { Read("t", "A:1 x\n\nodd\n", {Text("label")}, pattern); },
              FailsWith("line 3: \"odd\" does not match"));
}

TEST(RunningText, IsSplitIntoStretchesBeforeWindowsAreCut) {
  EXPECT_EQ(Read("t", "abcdefghij\r\nKLMNé1234", {Text("text"), Text("next")},
                 {"data.format=text", "data.window=5", "data.validation_fraction=0.25",
                  "data.test_fraction=0.2"}),
            "a|b|c|d|e|f|g|h|i|j|K|L|M|N|1|2|3 [0, 5, 10, 14, 17]\n"
            "b|c|d|e|f|g|h|i|j|\n|L|M|N|é|2|3|4 [0, 5, 10, 14, 17]\n");
}

TEST(Idx, RefusesAFileThatBreaksItsHeader) {
  const Scratch scratch;
  const auto reading = [&](const std::string& images, const std::string& labels) {
    v1::DataSpec data;
    data.add_train(scratch.Write("images-idx3", images));
    scratch.Write("labels-idx1", labels);
    return [=] { ReadTable(data, {Numbers("image")}, {}); };
  };
  const std::string labels = IdxFile({2}, "ab");
  EXPECT_THAT(reading(IdxFile({2, 2, 2}, "1234567"), labels), FailsWith("8 values"));
  EXPECT_THAT(reading(IdxFile({1, 2, 2}, "1234"), labels), FailsWith("1 images", "2 labels"));
  EXPECT_THAT(reading(labels, labels), FailsWith("not an IDX file"));
  EXPECT_THAT(reading(IdxFile({1 << 30, 1 << 30, 1 << 30}, ""), labels), FailsWith("the limit is"));
}

TEST(Gzip, RefusesAFileThatInflatesWithoutEndOrIsCutShort) {
  const std::string bomb = Gzipped(std::string(1 << 20, ' '), 70);
  EXPECT_THAT([&] { Read("t.jsonl.gz", bomb, {Numbers("x")}); }, FailsWith("500 times"));
  const std::string whole = Gzipped("x\n1\n2\n");
  EXPECT_EQ(Read("t.csv.gz", whole, {Numbers("x")}), "1|2\n");
  EXPECT_THAT([&] { Read("t.csv.gz", whole.substr(0, whole.size() - 9), {Numbers("x")}); },
              FailsWith("t.csv.gz"));
}

}  // namespace
}  // namespace reprise::test
