#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/snapshot/contents.h"
#include "tests/support/sandbox.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Continuing : public Sandbox {
 protected:
  std::string Weights(const std::string& run, const std::string& name) {
    const std::string bytes = client_.DownloadSnapshot(run, "latest").bytes;
    for (const TensorView& tensor : ParseSnapshot(bytes).model) {
      if (tensor.name == name) return std::string(tensor.bytes);
    }
    throw std::runtime_error("no tensor " + name);
  }

  // Keeps later runs in the queue until it is stopped.
  std::string OccupyBothCores() const { return Submit({kEndless, "resources.threads=2"}); }
};

TEST_F(Continuing, ExtendsAFinishedRun) {
  const std::string longer = Submit({"train.epochs=5"});
  const std::string run = Train();
  EXPECT_THAT(Cli({"resume", run}).err, HasSubstr("train.epochs=6"));
  EXPECT_THAT(Cli({"resume", run, "optimizer.lr=1"}).err, HasSubstr("reprise fork"));
  const Finished extended = Cli({"resume", run, "train.epochs=5", "-f"});
  EXPECT_THAT(extended.err, ContainsRegex("resumes from step 189, epoch 3 .*val/loss.*epoch 5/5"));
  EXPECT_THAT(extended.err, testing::Not(HasSubstr("epoch 1/")));
  Ok({"wait", run, longer});
  EXPECT_TRUE(HistoryOf(run)["train/loss"] == HistoryOf(longer)["train/loss"]);
  EXPECT_TRUE(Weights(run, "second.weight") == Weights(longer, "second.weight"));
}

TEST_F(Continuing, RefusesToExtendARunWhoseRateIsSpent) {
  const std::string run = Train({"optimizer.schedule=cosine"});
  const Finished refused = Cli({"resume", run, "train.epochs=5"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("`reprise fork 1 --from latest train.epochs=2`"));
  EXPECT_THAT(Cli({"resume", run}).err, ContainsRegex("has finished; .*`reprise fork 1 "));
  EXPECT_EQ(client_.Get(run).state(), v1::RUN_STATE_SUCCEEDED);
}

TEST_F(Continuing, GoingBackDestroysNothing) {
  const std::vector<std::string> overrides = {"checkpoint.every_steps=50", "checkpoint.keep=4"};
  const std::string twin = Submit(overrides);
  const std::string run = Train(overrides);
  Ok({"resume", run, "--from", "150", "train.max_seconds=1e-9", "checkpoint.keep=1", "-f"});
  EXPECT_EQ(HistoryOf(run)["train/loss"].size(), 151);
  EXPECT_THAT(Ok({"checkpoints", run}), ContainsRegex("189 [^\n]*pinned superseded"));
  EXPECT_THAT(Ok({"metrics", run, "train/loss", "--all", "--csv"}),
              ContainsRegex("loss,189,[^\n]*,1,true\ntrain/loss,151,[^\n]*,2,false\n"));

  Ok({"resume", run, "--from", "189", "train.max_seconds=null", "-f"});
  Ok({"wait", run, twin});
  ExpectTwins(run, twin);
}

TEST_F(Continuing, ASnapshotThatWasLeftBehindCanBeUnpinned) {
  const std::string run = Train({"checkpoint.every_steps=50", "checkpoint.keep=4"});
  Ok({"resume", run, "--from", "150", "-f"});
  EXPECT_THAT(Ok({"checkpoints", run}), ContainsRegex("189 [^\n]*pinned superseded"));
  Ok({"pin", run, "--from", "189", "--remove"});
  EXPECT_THAT(Ok({"checkpoints", run}), testing::Not(ContainsRegex("189 [^\n]*pinned")));
}

TEST_F(Continuing, AForkStartsFromTheWeightsAndOutlivesItsParent) {
  const std::string parent = Train();
  const std::string learned = Weights(parent, "first.weight");
  const std::string blocker = OccupyBothCores();
  const std::string fork =
      NewRun({"fork", parent, "seed=5", "train.epochs=1", "model.freeze=[first]"});
  const std::string transfer =
      Submit({"seed=6", "model.transfer=[{run: 1, layers: first, checkpoint: latest}]",
              "model.freeze=[first]"});
  Ok({"delete", parent});
  EXPECT_THAT(Ok({"gc"}), HasSubstr("removed 1 run"));
  Ok({"stop", "--now", blocker});
  Ok({"wait", fork, transfer});

  EXPECT_TRUE(Weights(fork, "first.weight") == learned);
  EXPECT_TRUE(Weights(transfer, "first.weight") == learned);
  const auto shown = nlohmann::json::parse(Ok({"show", fork, "--json"}));
  EXPECT_EQ(shown["parent"]["id"], 1);
  EXPECT_EQ(shown["parent"]["step"], 189);
  EXPECT_EQ(shown["step"], 63);
  Ok({"resume", fork, "train.epochs=2", "-f"});
  EXPECT_EQ(client_.Get(fork).step(), 126);
}

TEST_F(Continuing, AForkThatKeepsItsStateGoesOnAsItsParentWould) {
  const std::string longer = Submit({"train.epochs=5"});
  const std::string parent = Train();
  EXPECT_EQ(Cli({"fork", parent, "--keep-state"}).status, 2);
  const std::string blocker = OccupyBothCores();
  const std::string fork = NewRun({"fork", parent, "--keep-state", "train.epochs=5"});
  Ok({"delete", parent});
  Ok({"gc"});
  Ok({"stop", "--now", blocker});
  Ok({"wait", fork, longer});
  EXPECT_EQ(HistoryOf(fork)["train/loss"].front().first, 190);
  EXPECT_EQ(client_.Get(fork).best_step(), client_.Get(longer).best_step());
  EXPECT_TRUE(client_.DownloadSnapshot(fork, "latest").bytes ==
              client_.DownloadSnapshot(longer, "latest").bytes);
}

}  // namespace
}  // namespace reprise
