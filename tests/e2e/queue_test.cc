#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "server/runs/attempts.h"
#include "tests/support/sandbox.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Queueing : public Sandbox {
 protected:
  std::string VisibleGpusOf(const std::string& run) {
    AwaitAttempt(run, 1);
    std::ifstream variables(fmt::format("/proc/{}/environ", WorkerOf(run)));
    for (std::string entry; std::getline(variables, entry, '\0');) {
      if (entry.starts_with("CUDA_VISIBLE_DEVICES=")) return entry.substr(entry.find('=') + 1);
    }
    return "all";
  }
};

TEST_F(Queueing, APreemptedRunEndsWithTheSameBitsHoweverOftenItGaveWay) {
  variables_.back() = "REPRISE_CORES=1";
  const std::string run = Submit({kEndless});
  for (int attempt = 1; attempt <= kMostFailures + 1; ++attempt) {
    AwaitStep(run, 1, attempt);
    Ok({"wait", Submit({"train.steps=5", "--priority", "1"})});
  }
  Ok({"stop", run});
  EXPECT_THAT(Log(run), HasSubstr("gives way to run 2"));
  const v1::Run stopped = client_.Get(run);
  for (int i = 1; i <= kMostFailures; ++i)
    EXPECT_EQ(stopped.attempts(i).plan().start_step(), stopped.attempts(i - 1).end_step());
  const std::string length = fmt::format("train.steps={}", stopped.step() + 100);
  Ok({"resume", run, length, "-f"});
  ExpectTwins(run, Train({length}));
}

TEST_F(Queueing, ShowsTheOrderAndWhyEachRunWaits) {
  variables_.emplace_back("REPRISE_MEMORY_GB=4");
  AwaitAttempt(Submit({kEndless, "resources.memory_gb=3"}), 1);
  Submit({kEndless, "resources.threads=2", "resources.memory_gb=1"});
  Submit({kEndless, "resources.memory_gb=2"});
  Submit({kEndless, "resources.memory_gb=0.5"});
  Submit({"--after", "1", "name==1+1", "--priority", "7"});
  EXPECT_THAT(Ok({"queue"}),
              ContainsRegex("1 +spirals +running.*\n +1 +5 .*waits for run 1 .running.\n"
                            " +2 +2 .*needs 2 cores; 1 of 2 free\n"
                            " +3 +3 .*needs 2.0 GiB; 1.0 of 4.0 free\n"
                            " +4 +4 .*would hold up run 2\n"));
  EXPECT_THAT(Ok({"queue", "--csv"}), HasSubstr("1,5,'=1+1,queued,7,1,2,,"));
  EXPECT_EQ(Cli({"submit", spec_, "resources.memory_gb=5"}).status, 2);

  Ok({"priority", "1", "-1"});
  AwaitAttempt("2", 1);
  std::vector<int64_t> order;
  for (const auto& entry : nlohmann::json::parse(Ok({"queue", "--json"})))
    order.push_back(entry["id"]);
  EXPECT_THAT(order, testing::ElementsAre(2, 5, 3, 4, 1));
}

TEST_F(Queueing, EachGpuJobSeesItsOwnGpuAlone) {
  variables_.back() = "REPRISE_CORES=4";
  variables_.insert(variables_.end(), {"REPRISE_GPUS=2", "CUDA_VISIBLE_DEVICES=5,7"});
  for (int i = 0; i < 3; ++i) Submit({kEndless});
  EXPECT_EQ(VisibleGpusOf(Submit({kEndless, "resources.gpus=0"})), "");
  EXPECT_EQ(VisibleGpusOf("1"), "5");
  EXPECT_EQ(VisibleGpusOf("2"), "7");
  EXPECT_THAT(Ok({"queue"}), HasSubstr("needs a GPU; 0 of 2 free"));
  Ok({"stop", "2"});
  EXPECT_EQ(VisibleGpusOf("3"), "7");
}

TEST_F(Queueing, AForkAfterItsParentStartsFromTheParentsEndAcrossARestart) {
  const std::string blocker = Submit({kEndless, "resources.threads=2"});
  const std::string parent = Submit();
  const std::string fork = NewRun({"fork", parent, "--after", parent, "train.epochs=1"});
  KillServer();
  Ok({"stop", blocker, "--now"});
  Ok({"wait", fork});
  ExpectTwins(fork, [&] {
    const std::string twin = NewRun({"fork", parent, "train.epochs=1"});
    Ok({"wait", twin});
    return twin;
  }());
}

}  // namespace
}  // namespace reprise
