#pragma once

#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "client/api/client.h"
#include "common/os/home.h"
#include "tests/core/support/scratch.h"
#include "tests/support/program.h"

namespace reprise {

// Each metric's steps, with the bits of their values.
using History = std::map<std::string, std::vector<std::pair<int64_t, uint64_t>>>;

// A home of its own, with the real programs. Its server is started by the first command, as a
// user's is, and is stopped at the end.
class Sandbox : public testing::Test {
 protected:
  explicit Sandbox(const std::string& home_name = "home");
  ~Sandbox() override;

  // The built program of this name.
  static std::string Built(const char* name);

  std::unique_ptr<Program> StartCli(std::vector<std::string> arguments) const;
  Finished Cli(std::vector<std::string> arguments) const;
  // Returns what it printed on stdout. Throws unless it succeeded.
  std::string Ok(std::vector<std::string> arguments) const;
  // For `submit` and `fork`: the id that it printed.
  std::string NewRun(std::vector<std::string> arguments) const;
  // Submits kSpiralsSpec.
  std::string Submit(std::vector<std::string> overrides = {}) const;
  // The same, and waits for its success.
  std::string Train(std::vector<std::string> overrides = {}) const;

  // Each returns the run as it then is.
  v1::Run AwaitStep(const std::string& run, int64_t step, int64_t attempt = 1);
  v1::Run AwaitAttempt(const std::string& run, int64_t attempt);
  // The worker of the run's last attempt.
  pid_t WorkerOf(const std::string& run);
  pid_t ServerProcess() const;
  void KillServer() const;

  std::string Log(const std::string& run) const { return Ok({"logs", run}); }
  // Without what is under `system/`.
  History HistoryOf(const std::string& run);
  // By step.
  std::map<int64_t, std::string> ReportsOf(const std::string& run);
  // The same latest and best snapshots, history and reports, bit for bit.
  void ExpectTwins(const std::string& run, const std::string& twin);

  test::Scratch folder_;
  Home home_;
  std::string spec_;
  // Passed to every command, and so to the server that one starts.
  std::vector<std::string> variables_;
  // Starts no server.
  Client client_;
};

}  // namespace reprise
