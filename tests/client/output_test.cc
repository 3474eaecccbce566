#include <gmock/gmock.h>
#include <utf8_validity.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "client/output/format.h"
#include "client/output/json.h"
#include "client/output/table.h"
#include "common/text/printable.h"
#include "tests/support/property.h"

namespace reprise {
namespace {

TEST(Printable, EscapesControlsAndBrokenBytesOnly) {
  EXPECT_EQ(Printable("naïve 模型 🙂"), "naïve 模型 🙂");
  EXPECT_EQ(Printable("\x1b[2J\n\xc2\x9b\xff"), R"(\x1b[2J\x0a\xc2\x9b\xff)");
  EXPECT_EQ(PrintableLines("a\n\tb\r"), "a\n\tb\\x0d");
}

TEST(Printable, MakesAnyBytesSafeAndShortensThemAtACharacter) {
  EXPECT_TRUE(Holds(500, [](const std::string& bytes) {
    const std::string text = Printable(bytes + "é模");
    RC_ASSERT(utf8_range::IsStructurallyValid(text));
    RC_ASSERT(std::ranges::none_of(text, [](unsigned char c) { return c < 0x20 || c == 0x7f; }));
    const size_t limit = *rc::gen::inRange<size_t>(3, text.size() + 2);
    RC_ASSERT(Shortened(text, limit).size() <= limit);
    RC_ASSERT(utf8_range::IsStructurallyValid(Shortened(text, limit)));
  }));
}

TEST(Table, AlignsByWidthAndLeavesOutEmptyColumns) {
  OutputTable table({"id", "name", "unused", "loss"});
  table.AddRow({Cell::Integer(9), Cell::Text("模型é"), {}, Cell::Figure(0.5)});
  table.AddRow({Cell::Integer(100), Cell::Text("a"), {}, Cell::Figure(NAN)});
  EXPECT_EQ(table.ToText(),
            " id  name     loss\n"
            "  9  模型é  0.5000\n"
            "100  a         nan\n");
}

TEST(Table, CsvKeepsTextAsTextAndEveryDigit) {
  OutputTable table({"name", "value"});
  table.AddRow({Cell::Text("=1+1"), Cell::Figure(-0.1 - 0.2)});
  table.AddRow({Cell::Text("a,\"b\"\nc"), Cell::Figure(-INFINITY)});
  EXPECT_EQ(table.ToCsv(), "name,value\n'=1+1,-0.30000000000000004\n\"a,\"\"b\"\"\nc\",-inf\n");
}

TEST(Json, PointsRoundTrip) {
  EXPECT_TRUE(Holds(300, [](double value, int64_t step) {
    const auto json = nlohmann::json::parse(
        "{" + JsonPointMembers(JsonString("a\"\x1b"), step, value, 1'800'000'000'007) + "}");
    RC_ASSERT(json.at("name").get<std::string>() == "a\"\x1b");
    RC_ASSERT(json.at("step").get<int64_t>() == step);
    RC_ASSERT(json.at("value").get<double>() == value);
    RC_ASSERT(json.at("time").get<double>() == 1'800'000'000.007);
  }));
}

TEST(Json, NamesNonFiniteValues) {
  v1::Run run;
  run.mutable_metrics()->insert({{"a", NAN}, {"b", INFINITY}, {"c", -INFINITY}, {"d", 0}});
  EXPECT_THAT(ToJson(run),
              testing::HasSubstr(R"({"a":"NaN","b":"Infinity","c":"-Infinity","d":0.0})"));
}

TEST(Format, ChoosesUnits) {
  EXPECT_EQ(FormatFigure(0.25), "0.2500");
  EXPECT_EQ(FormatFigure(51234.4), "51234");
  EXPECT_EQ(FormatBytes(999), "999 B");
  EXPECT_EQ(FormatBytes(999'999), "1.0 MB");
  EXPECT_EQ(FormatDuration(450), "0.4s");
  EXPECT_EQ(FormatDuration(185'000), "3m 05s");
  EXPECT_EQ(FormatDuration(7'800'000), "2h 10m");
}

}  // namespace
}  // namespace reprise
