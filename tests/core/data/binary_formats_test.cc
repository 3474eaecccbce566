#include "core/base/random.h"
#include "core/data/images/image.h"
#include "core/snapshot/safetensors.h"
#include "tests/core/data/reading.h"
#include "tests/files/writers.h"

namespace reprise::test {
namespace {

using testing::ElementsAre;

TEST(Parquet, ReadsAsTheSameJsonLinesDo) {
  std::string lines;
  for (int row = 0; row < 50; ++row) {
    lines += fmt::format(
                 R"({{"n": {}, "w": "w{}", "unread": {{"a": 1}}, "steps": [[1, {}], [2.5, 3]]}})",
                 row % 9 == 0 ? "null" : std::to_string(row), row % 3, row) +
             "\n";
  }
  const std::vector<Field> fields{
      {{"steps"}, CellType::kNumber}, {{"n"}, CellType::kNumber}, {{"w"}, CellType::kText}};
  EXPECT_EQ(Read("a.parquet", ParquetFile(lines), fields), Read("a.jsonl", lines, fields));
  const Scratch scratch;
  EXPECT_THAT(ListColumns({}, scratch.Write("a.parquet", ParquetFile(lines)), "n"),
              ElementsAre("n", "w", "steps"));
  EXPECT_THAT([&] { Read("a.parquet", ParquetFile(lines).substr(0, 200), fields); },
              FailsWith("cannot read", "a.parquet"));
}

TEST(Parquet, CountsRowsAcrossGroupsInAFault) {
  std::string lines;
  for (int row = 1; row <= 50; ++row) lines += row == 43 ? "{\"n\": \"x\"}\n" : "{\"n\": \"1\"}\n";
  EXPECT_THAT([&] { Read("a.parquet", ParquetFile(lines), {{{"n"}, CellType::kNumber}}); },
              FailsWith("row 43", "\"x\" is not a number"));
}

TEST(Npy, RefusesAFileThatBreaksItsHeader) {
  const auto reading = [](const std::string& bytes) {
    return [=] { return Read("a.npy", bytes, {{{"column2"}, CellType::kNumber}}); };
  };
  EXPECT_EQ(reading(NpyFile("|u1", "(2, 2)", "\1\2\3\4"))(), "2|4\n");
  EXPECT_THAT(reading(NpyFile("|u1", "(2, 3)", "\1\2\3\4")), FailsWith("do not fit"));
  EXPECT_THAT(reading(NpyFile("<f8", "(4611686018427387904, 4)", "")), FailsWith("impossible"));
  EXPECT_THAT(reading(NpyFile("|u1", "(0, 2)", "")), FailsWith("rows with values"));
  EXPECT_THAT(reading(NpyFile("|u1", "(4,)", "\1\2\3\4")), FailsWith("x.npy and y.npy"));
  EXPECT_THAT(reading(NpyFile("|O", "(2, 2)", "")), FailsWith("never unpickled"));
  EXPECT_THAT(reading(NpyFile(">b8", "(1, 2)", "\1\1")), FailsWith("plain numbers"));
}

TEST(Arrays, EndInAnErrorOrATableWhateverByteIsChanged) {
  const std::string values = "abcdefghijkl";
  const std::vector<TensorView> tensors{{"column1", "I16", {2, 3}, values}};
  Random random(0, "damage");
  int refused = 0;
  for (const auto& [name, whole] : {std::pair{"a.npy", NpyFile("<i2", "(2, 3)", values)},
                                    std::pair{"a.safetensors", WriteSafetensors(tensors)}}) {
    for (int trial = 0; trial < 300; ++trial) {
      std::string bytes = whole;
      bytes[random.Below(std::ssize(bytes))] = "0189-,[( \xff"[random.Below(10)];
      try {
        EXPECT_NE(Read(name, bytes, {{{"column1"}, CellType::kNumber}}), "\n");
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 300);
}

TEST(Safetensors, HoldManyTensorsButNoDeepHeader) {
  std::vector<TensorView> tensors;
  tensors.reserve(50'000);
  for (int i = 0; i < 50'000; ++i) tensors.push_back({fmt::format("[{}", i), "U8", {1}, "\7"});
  EXPECT_EQ(Read("a.safetensors", WriteSafetensors(tensors), {{{"[49999"}, CellType::kNumber}}),
            "7\n");

  const std::string header =
      R"({"a": {"dtype": "U8", "shape": [0], "data_offsets": [0, 0], "b": )" +
      std::string(70, '[') + std::string(70, ']') + "}}";
  std::string file(8, '\0');
  file[0] = static_cast<char>(header.size());
  EXPECT_THAT([&] { ParseSafetensors(file + header); }, FailsWith("malformed"));
}

class ImageFiles : public testing::Test {
 protected:
  Table ReadImages(const std::filesystem::path& source) {
    v1::DataSpec data;
    data.add_train(source);
    return ReadTable(data, {{{"image"}, CellType::kText, 0, &spec_}, {{"label"}, CellType::kText}},
                     {});
  }

  Scratch scratch_;
  v1::ImageInput spec_;
};

TEST_F(ImageFiles, ComeByClassOrByNameInAColumn) {
  scratch_.Write("pets/cat/1.png", PngFile(1, 2, "abcdef"));
  scratch_.Write("pets/dog/old/2.JPG", JpegFile(1, 2, "xxxxxx"));
  scratch_.Write("pets/dog/._2.JPG", "what macOS leaves");
  scratch_.Write("pets/dog/Thumbs.db", "what Windows leaves");
  const Table folder = ReadImages(scratch_.path() / "pets");
  EXPECT_THAT(folder.columns[0].shape, ElementsAre(1, 2, 3));
  EXPECT_THAT(folder.columns[0].pixels, testing::ElementsAreArray(std::string("abcdefxxxxxx")));
  EXPECT_EQ(Show(folder.columns[1]), "cat|dog");
  const std::string list = "image,label\npets/cat/1.png,a\npets/dog/old/2.JPG,b\n";
  EXPECT_EQ(ReadImages(scratch_.Write("pets.csv", list)).columns[0].pixels,
            folder.columns[0].pixels);

  scratch_.Write("pets/cat/1.png", PngFile(1, 2, "abcdeg"));
  EXPECT_NE(ReadImages(scratch_.path() / "pets").images_hash, folder.images_hash);
}

TEST_F(ImageFiles, NeedOneSizeOrOneToStretchTo) {
  scratch_.Write("a/1.png", PngFile(1, 2, "aaaccc"));
  scratch_.Write("b/2.png", PngFile(1, 1, "zzz"));
  const auto reading = [&] { return ReadImages(scratch_.path()); };
  EXPECT_THAT(reading, FailsWith("2.png is 1 × 1", "`height`"));
  spec_.set_height(2);
  spec_.set_width(1);
  spec_.set_grey(true);
  EXPECT_THAT(reading().columns[0].pixels, ElementsAre('b', 'b', 'z', 'z'));
  scratch_.Write("b/2.png", PngFile(1, 1, "zzz").substr(0, 40));
  EXPECT_THAT(reading, FailsWith("cannot read", "2.png"));
}

TEST_F(ImageFiles, ForPrintBecomeLight) {
  scratch_.Write("a/1.jpg", JpegFile(1, 1, "\xff\x80\x02\x80"));
  const auto near = [](int level) {
    return testing::AllOf(testing::Ge(level - 1), testing::Le(level + 1));
  };
  EXPECT_THAT(ReadImages(scratch_.path()).columns[0].pixels,
              ElementsAre(near(128), near(64), near(1)));
}

TEST(Resized, WeighsPixelsByTheirDistance) {
  EXPECT_THAT(Resized({1, 2, 1, {0, 100}}, 1, 4).pixels, ElementsAre(0, 25, 75, 100));
  EXPECT_THAT(Resized({4, 1, 1, {0, 70, 140, 210}}, 2, 1).pixels, ElementsAre(50, 160));
}

}  // namespace
}  // namespace reprise::test
