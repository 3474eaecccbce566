#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <cmath>
#include <csignal>
#include <future>

#include "server/runs/control.h"
#include "tests/support/sandbox.h"
#include "tests/support/scripted_attempt.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

using testing::HasSubstr;

class LoadFaults : public Sandbox {
 protected:
  // A finished run, written before the server starts.
  void Seed(const std::vector<double>& values, const std::string& snapshot) const {
    Store store(home_.database());
    ScriptedAttempt attempt(store, SubmitSpirals(store));
    attempt.Start();
    for (auto next = values.begin(); next != values.end();) {
      const auto end = next + std::min<int64_t>(100'000, values.end() - next);
      attempt.Log({std::exchange(next, end), end});
    }
    attempt.Snapshot(0, snapshot);
    attempt.End(AttemptEnd::kFinished);
  }

  uintmax_t FolderBytes() const {
    uintmax_t bytes = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(home_.folder())) {
      if (entry.is_regular_file()) bytes += entry.file_size();
    }
    return bytes;
  }

  int64_t ServerPeakKilobytes() const {
    const std::string status =
        Program({"cat", fmt::format("/proc/{}/status", ServerProcess())}).Wait().out;
    return std::stoll(status.substr(status.find("VmHWM:") + 6));
  }
};

TEST_F(LoadFaults, AClientWithDefaultLimitsReadsEverythingUnsampled) {
  std::vector<double> values(FullSize() ? 10'000'000 : 1'000'000, 0.1);
  values[123'456] = 1e9;
  values[654'321] = NAN;
  const std::string snapshot = NoiseBytes(FullSize() ? 1'100'000'000 : 9'000'000, 1);
  const int64_t runs = FullSize() ? 100'000 : 40;
  Seed(values, snapshot);
  {
    // The few are made large, so that they too need several pages.
    const std::vector<std::string> bulk = {
        fmt::format("data.missing=[{}]", fmt::join(std::vector(30, std::string(4000, 't')), ","))};
    Store store(home_.database());
    for (int64_t id = 2; id <= runs; ++id) {
      Stop(store,
           std::to_string(SubmitSpirals(store, id <= 40 ? bulk : std::vector<std::string>())));
    }
  }
  Ok({"server", "start"});

  EXPECT_TRUE(client_.DownloadSnapshot("1", "latest").bytes == snapshot);
  const auto points = HistoryOf("1")["loss"];
  EXPECT_TRUE(std::ranges::equal(points, values, [](const auto& point, double value) {
    return point.second == std::bit_cast<uint64_t>(value);
  }));
  v1::WatchRunRequest watch;
  watch.set_run("1");
  size_t watched = 0;
  client_.Watch(watch, [&](const auto& response) { watched += response.points().steps_size(); });
  EXPECT_EQ(watched, values.size());
  int64_t next = runs;
  client_.ListRuns({}, 0, [&](const v1::Run& run) { EXPECT_EQ(run.id(), next--); });
  EXPECT_EQ(next, 0);
}

TEST_F(LoadFaults, ThirtyTwoClientsALargeSnapshotAndADeleteMeetNoLock) {
  Seed({1}, NoiseBytes(20'000'000, 1));
  const std::string large = Submit({"model.trunk=[{dense: 1500}, {dense: 1500}]", kEndless,
                                    "train.evaluate_every=1e9", "checkpoint.every_steps=1"});
  AwaitStep(large, 1);
  std::vector<std::future<void>> clients(32);
  for (auto& client : clients) {
    client = std::async(std::launch::async, [&] {
      Client own({.home = home_.folder(), .starts_server = false});
      v1::SubmitRunRequest request;
      *request.mutable_spec() = own.Get(large).spec();
      request.mutable_spec()->mutable_resources()->set_threads(2);
      const std::string run = std::to_string(own.Submit(request).id());
      own.Stop(run);
      own.ListRuns({}, 5, [](const v1::Run&) {});
      own.Delete(run);
    });
  }
  Ok({"delete", "1"});
  Ok({"gc"});
  for (auto& client : clients) EXPECT_NO_THROW(client.get());
  Ok({"stop", large});
  EXPECT_GT(client_.DownloadSnapshot(large, "latest").bytes.size(), 25'000'000);
  EXPECT_EQ(client_.Get(large).attempts_size(), 1);
  EXPECT_THAT(FileBytes(home_.log()), testing::Not(HasSubstr("error")));
}

TEST_F(LoadFaults, ASuspendedWatcherHoldsUpNobodyAndCostsNoMemory) {
  // Far more than the connection buffers, so the server's write to the watcher blocks.
  constexpr int64_t kPoints = 5'000'000;
  Seed(std::vector<double>(kPoints, 0.5), "weights");
  Ok({"server", "start"});
  const int64_t idle = ServerPeakKilobytes();
  const auto suspended = StartCli({"watch", "1", "--json"});
  Await("its first points", [&] { return !suspended->Out().empty(); });
  kill(suspended->pid(), SIGSTOP);

  // Writes some 80 MB, which a reader that kept its transaction open would leave in the WAL.
  const std::string run = Train(
      {"model.trunk=[{dense: 400}, {dense: 400}]", "train.steps=40", "checkpoint.every_steps=1"});
  EXPECT_THAT(Ok({"watch", run}), HasSubstr("succeeded"));
  EXPECT_LT(std::filesystem::file_size(home_.database().string() + "-wal"), 40 << 20);
  if (!Sanitized()) {
    EXPECT_LT(ServerPeakKilobytes() - idle, 70 << 10);
  }
  // Nor does it keep the server from stopping.
  Ok({"server", "stop"});
}

TEST_F(LoadFaults, CollectingDeletedRunsShrinksTheFolder) {
  Seed({1}, NoiseBytes(20'000'000, 1));
  Ok({"delete", "1"});
  EXPECT_THAT(Cli({"show", "1"}).err, HasSubstr("reprise restore 1"));
  EXPECT_THAT(Ok({"list", "--deleted"}), HasSubstr("spirals"));
  Ok({"restore", "1"});
  Ok({"gc"});
  EXPECT_GT(FolderBytes(), 20'000'000);
  Ok({"delete", "spirals"});
  Ok({"gc"});
  EXPECT_LT(FolderBytes(), 1'000'000);
  EXPECT_EQ(Cli({"restore", "1"}).status, 1);
}

}  // namespace
}  // namespace reprise
