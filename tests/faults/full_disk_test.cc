#include <gmock/gmock.h>

#include "tests/support/sandbox.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

// The server sees its home on a small tmpfs, in namespaces of its own. The socket's folder stays
// shared with the commands outside.
class FullDisk : public Sandbox {
 protected:
  void SetUp() override {
    const std::vector<std::string> unshare = {"unshare", "--map-root-user", "--mount"};
    if (Program({unshare[0], unshare[1], unshare[2], "true"}).Wait().status != 0) {
      GTEST_SKIP() << "mounting a small disk needs user namespaces, which are switched off here";
    }
    const std::string script =
        R"(cd "$REPRISE_HOME" && mkdir ../small && mount -t tmpfs -o size=72m none ../small &&
        mkdir ../small/run && mount --bind run ../small/run && REPRISE_HOME=../small exec "$0")";
    server_.emplace(std::vector<std::string>{unshare[0], unshare[1], unshare[2], "sh", "-c", script,
                                             Built("reprise-server")},
                    variables_);
    Await("the server", [&] { return home_.ServerListens(); });
  }

  // 3 MB a snapshot, all of which it keeps.
  std::string SubmitGreedy() const {
    return Submit({"model.trunk=[{dense: 500}, {dense: 500}]", kEndless, "checkpoint.keep=1000",
                   "checkpoint.every_steps=5"});
  }

  std::string Filler() const {
    return fmt::format("/proc/{}/root{}/small/filler", ServerProcess(), folder_.path().string());
  }

  // As another program would.
  void FillTheRest() const {
    const std::string file = Filler();
    EXPECT_THAT(Program({"dd", "if=/dev/zero", "bs=64k", "count=2000", "of=" + file}, {"LC_ALL=C"})
                    .Wait()
                    .err,
                HasSubstr("No space left"));
  }

  std::optional<Program> server_;
};

TEST_F(FullDisk, TheRunStopsSayingSoAndResumesOnceThereIsRoom) {
  const std::string small = Submit({kEndless});
  AwaitStep(small, 1);
  const std::string greedy = SubmitGreedy();
  for (const std::string& run : {greedy, small}) {
    EXPECT_THAT(Cli({"wait", run}).err, ContainsRegex("stopped: .*disk is full"));
  }
  const std::vector<v1::SnapshotInfo> snapshots = client_.ListSnapshots(greedy);
  EXPECT_GE(snapshots.size(), 3);
  for (const v1::SnapshotInfo& snapshot : snapshots) {
    const std::string step = std::to_string(snapshot.summary().step());
    EXPECT_EQ(client_.DownloadSnapshot(greedy, step).bytes.size(), snapshot.size());
  }

  FillTheRest();
  Ok({"delete", greedy});
  Ok({"gc"});
  Ok({"resume", small, "train.steps=500"});
  const std::string twin = Train({"train.steps=500"});
  Ok({"wait", small});
  ExpectTwins(small, twin);
}

TEST_F(FullDisk, ASweepCanBeDeletedAndCollected) {
  const std::string idle = Submit({kEndless});
  Ok({"stop", idle});
  Ok({"sweep", spec_, "seed=range(0,500)", "--after", idle});
  Ok({"sweep", "stop", "1"});
  FillTheRest();
  Ok({"sweep", "delete", "1"});
  EXPECT_THAT(Ok({"gc"}), HasSubstr("removed 500 runs"));
}

TEST_F(FullDisk, QueuedRunsWaitUntilThereIsRoom) {
  FillTheRest();
  const std::string first = Submit({"train.steps=5"});
  const std::string second = Submit({"train.steps=5"});
  Await("the reason",
        [&] { return client_.Get(first).reason().find("full") != std::string::npos; });
  EXPECT_THAT(Ok({"queue"}), ContainsRegex("queued.*disk is full.*queued.*disk is full"));
  std::filesystem::remove(Filler());
  Ok({"wait", first});
  Ok({"wait", second});
}

TEST_F(FullDisk, AFileThatDoesNotFitGivesItsRoomBack) {
  const std::string run = std::to_string(client_.Open({}).id());
  EXPECT_THAT(Cli({"files", run, "endless", "--add", "/dev/urandom"}).err,
              HasSubstr("disk is full"));
  Ok({"files", run, "small", "--add", spec_});
}

}  // namespace
}  // namespace reprise
