#include "tests/support/sandbox.h"

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include <bit>
#include <csignal>

#include "client/api/local_server.h"
#include "common/os/process.h"
#include "common/text/run_state.h"
#include "tests/support/specs.h"

namespace reprise {

Sandbox::Sandbox(const std::string& home_name)
    : home_(folder_.path() / home_name),
      spec_(folder_.Write("spirals.yaml", kSpiralsSpec)),
      variables_{"REPRISE_HOME=" + home_.folder().string(), "REPRISE_CORES=2"},
      client_({.home = home_.folder(), .starts_server = false}) {}

Sandbox::~Sandbox() {
  try {
    // A worker that a failed test left suspended would hold up a gentler end.
    if (HasFailure() && home_.ServerProcess()) KillServer();
    StopServer(home_);
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
}

std::string Sandbox::Built(const char* name) { return SiblingProgram(name); }

std::unique_ptr<Program> Sandbox::StartCli(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), Built("reprise"));
  return std::make_unique<Program>(std::move(arguments), variables_);
}

Finished Sandbox::Cli(std::vector<std::string> arguments) const {
  return StartCli(std::move(arguments))->Wait();
}

std::string Sandbox::Ok(std::vector<std::string> arguments) const {
  const std::string command = fmt::format("{}", fmt::join(arguments, " "));
  Finished result = Cli(std::move(arguments));
  if (result.status != 0) {
    throw Error(Code::kInternal, "`{}` ended with {}: {}", command, result.status, result.err);
  }
  return std::move(result.out);
}

std::string Sandbox::NewRun(std::vector<std::string> arguments) const {
  return std::string(absl::StripAsciiWhitespace(Ok(std::move(arguments))));
}

std::string Sandbox::Submit(std::vector<std::string> overrides) const {
  overrides.insert(overrides.begin(), {"submit", spec_});
  return NewRun(std::move(overrides));
}

std::string Sandbox::Train(std::vector<std::string> overrides) const {
  std::string run = Submit(std::move(overrides));
  Ok({"wait", run});
  return run;
}

v1::Run Sandbox::AwaitStep(const std::string& run, int64_t step, int64_t attempt) {
  v1::Run now;
  Await("a step", [&] {
    now = client_.Get(run);
    if (AtRest(now.state())) throw Error(Code::kAborted, "run {} ended: {}", run, now.reason());
    return now.attempts_size() >= attempt && now.attempts().rbegin()->has_plan() &&
           now.step() >= step;
  });
  return now;
}

v1::Run Sandbox::AwaitAttempt(const std::string& run, int64_t attempt) {
  return AwaitStep(run, 0, attempt);
}

pid_t Sandbox::WorkerOf(const std::string& run) {
  const v1::Run now = client_.Get(run);
  const int64_t pid = now.attempts().empty() ? 0 : now.attempts().rbegin()->process_id();
  if (pid <= 0 || AtRest(now.state())) throw Error(Code::kNotFound, "run {} has no worker", run);
  return static_cast<pid_t>(pid);
}

pid_t Sandbox::ServerProcess() const {
  const auto pid = home_.ServerProcess();
  if (!pid || *pid <= 0) throw Error(Code::kNotFound, "no server is running");
  return *pid;
}

void Sandbox::KillServer() const {
  kill(ServerProcess(), SIGKILL);
  Await("the server's end", [&] { return !home_.ServerProcess() && !home_.ServerListens(); });
}

History Sandbox::HistoryOf(const std::string& run) {
  v1::ReadMetricsRequest request;
  request.set_run(run);
  History history;
  client_.ReadMetrics(request, [&](const v1::Series& series) {
    if (series.name().starts_with("system/")) return;
    auto& points = history[series.name()];
    for (int i = 0; i < series.steps_size(); ++i) {
      points.emplace_back(series.steps(i), std::bit_cast<uint64_t>(series.values(i)));
    }
  });
  return history;
}

std::map<int64_t, std::string> Sandbox::ReportsOf(const std::string& run) {
  v1::ListEventsRequest request;
  request.set_run(run);
  std::map<int64_t, std::string> reports;
  client_.ListEvents(request, [&](const v1::Event& event) {
    if (event.has_report()) reports[event.report().step()] += event.report().text();
  });
  return reports;
}

void Sandbox::ExpectTwins(const std::string& run, const std::string& twin) {
  for (const char* checkpoint : {"latest", "best"}) {
    const Client::Download ours = client_.DownloadSnapshot(run, checkpoint);
    const Client::Download theirs = client_.DownloadSnapshot(twin, checkpoint);
    EXPECT_EQ(ours.snapshot.summary().step(), theirs.snapshot.summary().step()) << checkpoint;
    EXPECT_TRUE(ours.bytes == theirs.bytes) << "the " << checkpoint << " snapshots differ";
  }
  History ours = HistoryOf(run);
  const History theirs = HistoryOf(twin);
  ASSERT_TRUE(theirs.contains("train/loss") && theirs.contains("val/loss"));
  EXPECT_EQ(ours.size(), theirs.size());
  for (const auto& [name, points] : theirs) EXPECT_TRUE(ours[name] == points) << name << " differs";
  EXPECT_TRUE(ReportsOf(run) == ReportsOf(twin)) << "the reports differ";
  EXPECT_FALSE(client_.Get(run).inexact());
}

}  // namespace reprise
