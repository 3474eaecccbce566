#include "core/base/data_roots.h"

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "core/base/random.h"
#include "core/spec/load.h"
#include "tests/files/writers.h"
#include "tests/lab/lab.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr const char* kRefusal = "is outside the server's data folders";

std::string ErrorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(DataRootRule, AllowsNoPathThatTheKernelResolvesOutsideAndTellsNothingOfWhatIsThere) {
  const test::Scratch scratch;
  const fs::path top = canonical(scratch.path());
  for (const char* file : {"root/sub/file", "root/home/file", "root-too/file", "out/sub/file"}) {
    scratch.Write(file, "");
  }
  fs::create_symlink("../out", top / "root/away");
  fs::create_symlink("sub", top / "root/near");
  fs::create_symlink("..", top / "root/sub/up");
  fs::create_symlink("loop", top / "root/loop");
  const DataRoots roots{.folders = {top / "root"}, .closed = top / "root/home"};
  const ThreadConfinement confinement(&roots);
  const auto allows = [](const fs::path& path) {
    return ErrorOf([&] { RequireAllowed(path); }).empty();
  };

  const std::vector<std::string> parts = {"root", "root-too", "out",  "sub", "home", "file", "away",
                                          "near", "up",       "loop", "..",  "..",   ".",    ""};
  Random random(0, "paths");
  std::map<std::string, bool> verdicts;
  int files_allowed = 0;
  for (int i = 0; i < 20000; ++i) {
    std::string path = top / "root";
    for (int64_t n = random.Below(6); n > 0; --n)
      path += "/" + parts[random.Below(std::ssize(parts))];
    std::error_code absent;
    const std::string real = fs::canonical(path, absent).string() + "/";
    if (!(verdicts[path] = allows(path)) || absent) continue;
    EXPECT_TRUE(real.starts_with((top / "root/").string()) &&
                real.find("/home/") == std::string::npos)
        << path;
    if (real.ends_with("/file/")) ++files_allowed;
  }
  EXPECT_GT(files_allowed, 10);
  EXPECT_TRUE(allows(top / "root/near/up/../root/sub/file"));
  EXPECT_FALSE(allows((top / "root/..").string() + '\0'));

  for (const char* outside : {"out", "root-too", "root/home"}) fs::remove_all(top / outside);
  for (const auto& [path, verdict] : verdicts) EXPECT_EQ(allows(path), verdict) << path;
}

// `in` is the one data root, and `out` holds the same files.
class RemoteData : public Lab {
 protected:
  RemoteData() {
    for (const std::string side : {"in/", "out/"}) {
      folder_.Write(side + "table.csv", TableCsv(100));
      folder_.Write(side + "words.txt", "a 1 2\n");
      for (int i = 0; i < 10; ++i) {
        folder_.Write(fmt::format("{}photos/{}/{}.png", side, i % 2 == 0 ? "dark" : "light", i),
                      test::PngFile(2, 2, std::string(12, static_cast<char>('a' + i))));
      }
    }
    table_spec_ = folder_.Write("in/table.yaml", kTableSpec);
    Serve({"--listen", "127.0.0.1:0", "--data-root", in_});
    remote_ = std::make_unique<Client>(ClientOptions{.address = address_, .token = token_});
  }

  // The CLI would resolve links and `..` itself, so this goes through the API.
  std::string ErrorOfSubmit(const std::function<void(v1::JobSpec&)>& change) {
    v1::SubmitRunRequest request;
    change(*request.mutable_spec() = LoadSpec(table_spec_, {}));
    const std::string error = ErrorOf([&] { remote_->Submit(request); });
    EXPECT_EQ(ErrorOf([&] { remote_->DryRun(request.spec()); }), error);
    return error;
  }

  void ExpectRefused(const std::vector<std::string>& command) {
    const Finished result = Remote(command);
    EXPECT_NE(result.status, 0);
    EXPECT_THAT(result.err, HasSubstr(kRefusal)) << command[0] << " " << command.back();
  }

  const std::string in_ = folder_.path() / "in";
  const std::string out_ = folder_.path() / "out";
  std::string table_spec_;
  std::unique_ptr<Client> remote_;
};

TEST_F(RemoteData, APathThatLeavesIsRefusedAlikeWhetherOrNotItExists) {
  fs::create_symlink(out_, in_ + "/away");
  for (const std::string name : {"table", "other"}) {
    fs::create_symlink(fmt::format("{}/{}.csv", out_, name),
                       fmt::format("{}/to-{}.csv", in_, name));
  }
  for (const std::string& start : {out_ + "/", in_ + "/../out/", in_ + "/away/", in_ + "/to-"}) {
    const auto error_for = [&](const char* name) {
      return ErrorOfSubmit(
          [&](v1::JobSpec& spec) { spec.mutable_data()->add_train(start + name); });
    };
    EXPECT_THAT(error_for("table.csv"), HasSubstr(kRefusal));
    EXPECT_EQ(error_for("other.csv"),
              absl::StrReplaceAll(error_for("table.csv"), {{"table", "other"}}));
  }
  EXPECT_THAT(ErrorOfSubmit([&](v1::JobSpec& spec) {
                spec.mutable_data()->add_test(out_ + "/../in/table.csv");
              }),
              HasSubstr(kRefusal));
  EXPECT_EQ(client_.GetServer().queued_runs() + client_.GetServer().running_runs(), 0);
}

TEST_F(RemoteData, EveryKeyAndCallThatNamesAFileIsHeld) {
  const std::string outside = out_ + "/table.csv";
  ASSERT_EQ(Remote({"submit", table_spec_, "-f"}).status, 0);
  for (const std::string& change :
       {"data.train=" + outside, "data.validation=" + outside, "data.test=" + outside,
        fmt::format("model.transfer=[{{file: {}, layers: [dense1]}}]", outside),
        fmt::format("model.inputs=[{{columns: [a], category: {{}}, layers: "
                    "[{{embedding: {{size: 2, vectors: {}/words.txt}}}}]}}]",
                    out_)}) {
    ExpectRefused({"submit", table_spec_, change});
    ExpectRefused({"submit", table_spec_, "--dry-run", change});
    ExpectRefused({"fork", "1", change});
    const size_t equals = change.find('=');
    ExpectRefused(
        {"sweep", table_spec_,
         fmt::format("{}=choice({})", change.substr(0, equals), change.substr(equals + 1))});
  }
  const std::string exported = "model.exported=" + outside;
  ExpectRefused({"submit", table_spec_, "model.trunk=null", exported});
  ExpectRefused({"submit", table_spec_, "--dry-run", "model.trunk=null", exported});
  ExpectRefused({"resume", "1", "train.epochs=3", "data.train=" + outside});
  ExpectRefused({"init", outside, "--target", "y"});
  ExpectRefused({"predict", "1", outside});
  ExpectRefused({"evaluate", "1", in_ + "/table.csv", outside});

  // The owner is not confined, and others may use the model, though not the data.
  const std::string owners = NewRun({"submit", table_spec_, "data.train=" + outside, "-f"});
  EXPECT_EQ(Remote({"predict", owners, in_ + "/table.csv"}).status, 0);
  ExpectRefused({"resume", owners, "train.epochs=3"});
  ExpectRefused({"fork", owners});
}

TEST_F(RemoteData, ASweepsValuesAreHeldAndSoAreItsTrials) {
  fs::create_symlink(out_ + "/table.csv", in_ + "/link.csv");
  const auto sweep = [&](const std::string& file) {
    return Remote(
        {"sweep", table_spec_, fmt::format("data.train=choice({}/table.csv,{})", in_, file)});
  };
  EXPECT_THAT(sweep(out_ + "/table.csv").err, HasSubstr(kRefusal));
  EXPECT_THAT(sweep(in_ + "/link.csv").err, HasSubstr(in_ + "/link.csv " + kRefusal));
  ASSERT_EQ(sweep(folder_.Write("in/other.csv", TableCsv(50))).status, 0);
  EXPECT_THAT(client_.Get("2").data_roots().folders(), testing::Contains(in_));
}

TEST_F(RemoteData, FilesThatAreReadBesideTheNamedOneAreHeld) {
  folder_.Write("in/train-images-idx3-ubyte", "");
  fs::create_symlink(out_ + "/table.csv", in_ + "/train-labels-idx1-ubyte");
  fs::create_directory(in_ + "/arrays");
  fs::create_symlink(out_ + "/table.csv", in_ + "/arrays/x.npy");
  for (const char* data : {"/train-images-idx3-ubyte", "/arrays"}) {
    ExpectRefused({"submit", table_spec_, "data.train=" + in_ + data});
  }
}

TEST_F(RemoteData, ImagesThatOnlyTheWorkerFindsAreHeld) {
  const std::string spec = folder_.Write("in/images.yaml", R"(
data: {train: photos}
model:
  inputs: [{columns: image, image: {}, layers: [flatten]}]
  heads: [{target: label, task: classification}]
train: {epochs: 1}
)");
  const auto table_naming = [&](const std::string& image) {
    std::string rows = "image,label\n";
    for (int i = 0; i < 20; ++i) rows += fmt::format("{},{}\n", image, i % 2);
    return "data.train=" + folder_.Write("in/lists/images.csv", rows);
  };
  fs::create_symlink("../dark/0.png", in_ + "/photos/light/near.png");
  ASSERT_EQ(Remote({"submit", spec, "-f"}).status, 0);
  EXPECT_EQ(Remote({"submit", spec, "-f", table_naming("../photos/dark/0.png")}).status, 0);
  ExpectRefused({"submit", spec, "-f", table_naming("../../out/photos/dark/0.png")});
  ExpectRefused({"submit", spec, "-f", table_naming(out_ + "/photos/dark/0.png")});
  ExpectRefused({"predict", "1", in_ + "/lists/images.csv"});

  for (const std::string target : {"/photos/dark/0.png", "/photos", "/nothing"}) {
    const std::string link = in_ + "/photos/light/far" + fs::path(target).extension().string();
    fs::create_symlink(out_ + target, link);
    ExpectRefused({"submit", spec, "-f"});
    ExpectRefused({"init", in_ + "/photos", "--target", "label"});
    EXPECT_EQ(Cli({"submit", spec, "--dry-run"}).status, 0);
    fs::remove(link);
  }
}

TEST_F(RemoteData, TheHomeIsClosedInsideARootAndWithNoRootNothingIsOpen) {
  Ok({"server", "stop"});
  Serve({"--listen", "127.0.0.1:0", "--data-root", folder_.path()});
  ExpectRefused({"init", home_.private_file("token"), "--target", "y"});
  Ok({"server", "stop"});
  Serve({"--listen", "127.0.0.1:0"});
  EXPECT_THAT(Remote({"submit", table_spec_}).err, HasSubstr("--data-root"));
  EXPECT_EQ(Remote({"submit", spec_, "-f"}).status, 0) << "generated data needs no file";
}

}  // namespace
}  // namespace reprise
