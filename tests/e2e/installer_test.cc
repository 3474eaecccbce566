#include <gmock/gmock.h>

#include "tests/support/program.h"

namespace reprise {
namespace {

using testing::HasSubstr;

// scripts/lib/environment.sh on a machine with no conda, against a release page on loopback.
class Installer : public testing::Test {
 protected:
  Installer() {
    // The mock's micromamba creates the prefix, as `env create --yes --prefix P` would.
    const std::string script = R"sh(
      mkdir "$1/tools" "$1/site" && cd "$1/site" || exit
      for tool in bash chmod cmp cp curl dirname basename flock head mkdir mktemp mv rm sha256sum uname; do
        ln -s "$(type -P $tool)" ../tools/ || exit
      done
      name=micromamba-linux-$(uname -m | sed s/x86_64/64/)
      printf '#!/bin/sh\nmkdir "$5" && echo "$@" >"$5/arguments"\n' >"$name"
      sha256sum "$name" | head -c 64 >"$name.sha256")sh";
    EXPECT_EQ(Program({"bash", "-c", script, "bash", folder_.path()}).Wait().status, 0);
    site_.emplace(std::vector<std::string>{"python3", "-u", "-m", "http.server", "--bind",
                                           "127.0.0.1", "--directory", folder_.path() / "site",
                                           "0"});
    Await("the mock site", [&] { return site_->Out().find("(http") != std::string::npos; });
    const std::string greeting = site_->Out();
    const size_t start = greeting.find("(http") + 1;
    url_ = greeting.substr(start, greeting.find("/)", start) - start);
  }

  Finished Install() const {
    return Program(
               {"bash", "-c", "source scripts/lib/environment.sh && set -e && use_environment"},
               {"PATH=" + (folder_.path() / "tools").string(), "REPRISE_CACHE=" + cache_.string(),
                "REPRISE_MICROMAMBA_URL=" + url_, "no_proxy=*"})
        .Wait();
  }

  test::Scratch folder_;
  std::filesystem::path cache_ = folder_.path() / "a cache";
  std::optional<Program> site_;
  std::string url_;
};

TEST_F(Installer, FetchesMicromambaOnce) {
  const Finished first = Install();
  ASSERT_EQ(first.status, 0) << first;
  EXPECT_THAT(FileBytes(cache_ / "env/arguments"), HasSubstr("environment.yml"));

  site_.reset();
  std::filesystem::remove_all(cache_ / "env");
  EXPECT_EQ(Install().status, 0);
}

TEST_F(Installer, KeepsNothingOfADownloadThatFailsItsChecksum) {
  for (const auto& file : std::filesystem::directory_iterator(folder_.path() / "site")) {
    if (!file.path().has_extension()) folder_.Write(file.path(), "#!/bin/sh\n");
  }
  const Finished refused = Install();
  EXPECT_NE(refused.status, 0);
  EXPECT_THAT(refused.err, HasSubstr("does not match its checksum"));
  EXPECT_TRUE(std::filesystem::is_empty(cache_ / "bin"));

  url_ += "/missing";
  EXPECT_THAT(Install().err, HasSubstr("The download failed"));
}

}  // namespace
}  // namespace reprise
