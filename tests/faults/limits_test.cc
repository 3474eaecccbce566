#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "common/os/process.h"
#include "tests/files/writers.h"
#include "tests/support/errors.h"
#include "tests/support/sandbox.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

using Words = std::vector<std::string>;

// `pattern`, with {0} standing for each number from 1 to `count`.
Words Numbered(int count, const char* pattern) {
  Words words;
  words.reserve(count);
  for (int i = 1; i <= count; ++i) words.push_back(fmt::format(fmt::runtime(pattern), i));
  return words;
}

std::string Repeated(int count, const char* pattern, const char* between = "") {
  return fmt::to_string(fmt::join(Numbered(count, pattern), between));
}

Words Followed(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

class Limits : public Sandbox {
 protected:
  struct Refusal {
    const char* message;  // A regular expression.
    Words command;
  };

  // The first command starts the server, so that it and its workers have the same caps.
  void ExpectRefusals(const std::vector<Refusal>& refusals) const {
    // ASan reserves terabytes, and is slow.
    const Words caps =
        Sanitized() ? Words() : Words{"prlimit", "--data=2000000000", "--cpu=10", "--core=0"};
    const auto capped = [&](const Words& command) {
      return Program(Followed(Followed(caps, {Built("reprise")}), command), variables_).Wait();
    };
    ASSERT_EQ(capped({"server", "start"}).status, 0);
    const pid_t server = ServerProcess();
    for (const auto& [message, command] : refusals) {
      const Finished refused = capped(command);
      EXPECT_THAT(refused.status, testing::AnyOf(1, 2)) << message;
      EXPECT_THAT(refused.err, testing::ContainsRegex(message));
    }
    EXPECT_EQ(ServerProcess(), server);
  }

  // A file of 8 TB. All but its start is a hole, which takes no disk.
  std::string Vast(const std::string& name, const std::string& start = "") const {
    std::string file = folder_.Write(name, start);
    std::filesystem::resize_file(file, uintmax_t{8} << 40);
    return file;
  }

  // Of 4 GB once inflated, in rows so long that the table itself would fit.
  std::string GzipBomb() const {
    const auto gzip = [&](const std::string& text) {
      return Program({"gzip", "-c", folder_.Write("plain", text)}).Wait().out;
    };
    const std::string row = gzip(std::string(400'000, 'x') + ",1\n");
    std::string bytes = gzip("x,y\n");
    for (int i = 0; i < 10'000; ++i) bytes += row;
    return folder_.Write("bomb.csv.gz", bytes);
  }

  Words SubmitOf(const std::string& name, const std::string& yaml) const {
    return {"submit", folder_.Write(name, yaml)};
  }

  static Words InitOf(const std::string& data, const char* target = "y") {
    return {"init", data, "--target", target};
  }
};

TEST_F(Limits, OnSpecs) {
  std::string aliases = "&a0 relu";
  for (int i = 1; i < 30; ++i) {
    aliases += fmt::format(", &a{0} {{residual: [*a{1}, *a{1}]}}", i, i - 1);
  }
  const std::string text(4000, 't');
  ExpectRefusals({
      {"the limit is 4194304", {"submit", Vast("vast.yaml")}},
      {"at most 100000 values", {"submit", spec_, "model.trunk=[" + aliases + "]"}},
      {"at most 16 MB", {"submit", spec_, "tags=[&t " + text + Repeated(5000, ", *t") + "]"}},
      {"the limit is 786432",
       {"submit", spec_, "data.missing=[&t " + text + Repeated(200, ", *t") + "]"}},
      {"nests at most 60 deep", {"submit", spec_, "model.trunk=&loop [{residual: *loop}]"}},
      {"nests at most 60 deep", SubmitOf("deep.yaml", "tags: " + Repeated(100'000, "["))},
      {"over 4096 bytes", {"submit", spec_, "data.missing=" + text + text}},
      {"at most 2000 layers", {"submit", spec_, "model.trunk=[" + Repeated(2001, "relu,") + "]"}},
      {"at most 10000000,", {"submit", spec_, "data.generator.spirals.rows=1e12"}},
      {"1e\\+12 weights.*the limit is .* GB",
       {"submit", spec_, "model.trunk=[{dense: 1}, {dense: 1e6}, {dense: 1e6}]", "-f"}},
  });
}

TEST_F(Limits, OnTextFiles) {
  const char* const too_large = "needs about .* GB of memory; the limit is .* GB";
  const auto trees = [&](const std::string& file) -> Words {
    return {"submit",
            spec_,
            "data={format: trees, train: " + file + "}",
            "model.inputs={columns: tree, text: {}}",
            "model.heads.0.target=label",
            "--dry-run"};
  };
  const std::string rows = Repeated(1'000'000, "{0}.5,{0}.5\n");
  ExpectRefusals({
      {"over 500 times its size", InitOf(GzipBomb())},
      {"the row passes 64 MB", InitOf(Vast("quote.csv", "x,y\n1,2\n3,4\n5,\""))},
      {"at most 30000 columns",
       InitOf(folder_.Write("wide.csv", Repeated(100'000, "x{0},") + "y"))},
      {"the limit of 2 MB", InitOf(Vast("header.csv"))},
      {"at most 32 deep", InitOf(folder_.Write("deep.jsonl", Repeated(100'000, "{{\"y\":")))},
      {"at most 2000 deep", trees(folder_.Write("deep.txt", Repeated(100'000, "(1 ")))},
      {too_large, {"submit", Vast("vast.csv", "x,y\n" + rows), "--target", "y", "--dry-run"}},
      {too_large, InitOf(Vast("vast.jsonl", Repeated(200'000, "{{\"y\": {0}}}\n")))},
      {too_large, trees(Vast("vast.txt", Repeated(200'000, "(1 a{0})\n")))},
      {too_large, Followed(InitOf(Vast("vast.log", rows)), {"data.pattern=(?P<x>.*),(?P<y>.*)"})},
  });
}

TEST_F(Limits, OnArraysAndImages) {
  const auto npy = [&](const char* name, const std::string& shape, size_t bytes) {
    return InitOf(folder_.Write(name, test::NpyFile("|u1", shape, std::string(bytes, 1))));
  };
  const auto images = [&](const char* name) -> Words {
    return {"submit",
            folder_.path() / name,
            "--target=label",
            "--task=classification",
            "data.validation_fraction=0",
            "--dry-run"};
  };
  std::string jpeg = test::JpegFile(1, 1, "rgb");
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, "\xea\x60\xea\x60");  // 60,000 by 60,000.
  for (const std::string image : {"a/1.jpg", "b/1.jpg"}) {
    folder_.Write("wide/" + image, jpeg);
    Vast("heavy/" + image);
  }
  folder_.Write("labels-idx1-ubyte", "");
  folder_.Write("deep/" + Repeated(17, "a/") + "1.jpg", jpeg);
  const std::string idx = std::string{0, 0, 8, 3} + std::string(12, '\x7f');
  const std::string long_header =
      std::string("\x93NUMPY\x01\0\xff\xff", 10) + Repeated(70'000, " ");
  const std::string vast_header = std::string("\0\0\0\x40\0\0\0\0{}", 10);
  ExpectRefusals({
      {"the limit is .* GB", InitOf(Vast("vast.npy"))},
      {"10,000 bytes", InitOf(folder_.Write("header.npy", long_header))},
      {"over 8 dimensions", npy("deep.npy", "(" + Repeated(9, "1,") + ")", 1)},
      {"at most 100000 columns", npy("wide.npy", "(1, 100001)", 100'001)},
      {"100 MB", InitOf(folder_.Write("header.safetensors", vast_header))},
      {"the limit is .* GB", InitOf(folder_.Write("images-idx3-ubyte", idx), "label")},
      {"1 to 100000000 pixels", images("wide")},
      {"the limit is 268435456", images("heavy")},
      {"at most 16 deep", images("deep")},
  });
}

TEST_F(Limits, OnRequests) {
  const Words sweep = {"sweep", spec_, "--preview"};
  ExpectRefusals({
      {"-1000000 to 1000000", {"submit", spec_, "--priority", "1000001"}},
      {"over 10000 values", Followed(sweep, {"seed=range(0,1e15)"})},
      {"over 10000 trials", Followed(sweep, {"seed=range(0,9999)", "train.steps=range(1,9999)"})},
      {"1 to 10000 trials", Followed(sweep, {"seed=uniform(0,1e9)", "--trials", "1000000000"})},
      {"1 to 32 keys", Followed(sweep, Numbered(33, "key{0}=choice(1)"))},
      {"over 64 MiB",
       Followed(sweep, {"seed=range(0,999)", "data.missing=[&t " + std::string(4000, 't') +
                                                 Repeated(100, ", *t") + "]"})},
      {"the limit is 16384", {"list", "--where", "name = " + std::string(100'000, 'a')}},
      {"200 comparisons", {"list", "--where", Repeated(201, "id = {0}", " or ")}},
      {"64 deep", {"list", "--where", Repeated(10'000, "(")}},
      {"200 columns", {"list", "--columns", Repeated(201, "id", ",")}},
      {"1 to 100 runs", Followed({"compare"}, Numbered(101, "{0}"))},
  });
  const std::string run = std::to_string(client_.Open({}).id());
  ExpectRefusals({
      {"at most 100 ", Followed({"submit", spec_}, Numbered(101, "--after=1"))},
      {"at most 100 tags", Followed({"tag", run}, Numbered(101, "tag{0}"))},
      {"1 to 250 bytes", {"rename", run, std::string(251, 'a')}},
      {"the limit is 8192", {"note", run, std::string(8193, 'a')}},
      {"1024", {"files", run, Repeated(512, "a/") + "a", "--add", spec_}},
      {"1 to 500000", {"generate", run, "--length", "500001"}},
  });
}

TEST_F(Limits, OnRunsTrainedElsewhere) {
  Ok({"server", "start"});
  const auto refuses = [&](const char* message, const std::function<void(v1::RunLog&)>& fill) {
    v1::OpenRunRequest request;
    fill(*request.mutable_log());
    return Refuses(Code::kInvalidArgument, message, [&] { client_.Open(request); });
  };
  EXPECT_TRUE(refuses("at most 5000 metrics", [](v1::RunLog& log) {
    for (const std::string& name : Numbered(5001, "m{0}")) log.mutable_points()->add_names(name);
    log.mutable_points()->add_values(1);
  }));
  EXPECT_TRUE(refuses("the limit is 24576", [](v1::RunLog& log) {
    (*log.mutable_parameters())["long"] = std::string(24'577, 'a');
  }));
  EXPECT_TRUE(refuses("at most 393216 bytes", [](v1::RunLog& log) {
    for (const std::string& name : Numbered(40'000, "p{0}"))
      (*log.mutable_parameters())[name] = "1";
  }));
  EXPECT_TRUE(refuses("at most 1000 keyed tags", [](v1::RunLog& log) {
    for (const std::string& key : Numbered(1001, "t{0}")) (*log.mutable_keyed_tags())[key] = "1";
  }));
  EXPECT_EQ(Ok({"list", "--json"}), "[]\n");
}

TEST_F(Limits, LeaveRoomForAColumnForEachHumanGene) {
  const std::string table = Repeated(20'000, "ENSG{0:011},") + "y\n" +
                            Repeated(20, Repeated(20'001, "{{0}}.5", ",").append("\n").c_str());
  const std::string spec =
      folder_.Write("genes.yaml", Ok(InitOf(folder_.Write("genes.csv", table))));
  Ok({"sweep", spec, "seed=choice(1)", "train.steps=1", "-f"});
  EXPECT_EQ(client_.Get("1").spec().model().inputs(0).columns_size(), 20'000);
}

}  // namespace
}  // namespace reprise
