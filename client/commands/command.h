#pragma once

#include <CLI/CLI.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/api/client.h"

namespace reprise {

// One verb of the command line.
class Command {
 public:
  virtual ~Command() = default;

  // Adds the verb, and binds its options to this object.
  virtual CLI::App* Declare(CLI::App& app) = 0;
  // Returns the exit status, or throws Error.
  virtual int Run() = 0;

 protected:
  // Connects on first use, so that wrong usage starts no server.
  Client& client();

 private:
  std::unique_ptr<Client> client_;
};

// Options that several verbs share.
CLI::App* AddVerb(CLI::App& app, const char* name, const char* summary, const char* examples);
void AddRun(CLI::App& verb, std::string& run);
void AddRuns(CLI::App& verb, std::vector<std::string>& runs);
void AddOverrides(CLI::App& verb, std::vector<std::string>& overrides);
void AddFrom(CLI::App& verb, std::string& checkpoint,
             const char* fallback = "best, or else latest");
void AddFollow(CLI::App& verb, bool& follow);
void AddPlacement(CLI::App& verb, v1::Placement& placement);
CLI::Option* AddJson(CLI::App& verb, bool& json);
void AddJsonOrCsv(CLI::App& verb, bool& json, bool& csv);

// `--limit`, `--json` and `--csv`, for a list of which people are shown the first rows.
struct ListingOptions {
  void Declare(CLI::App& verb, const char* rows);
  // 0 is all.
  int64_t MostRows() const;
  // Call after a list that was cut short, to say so unless that was asked for.
  void TellOfMore(const char* rows) const;

  std::optional<int64_t> limit;
  bool json = false;
  bool csv = false;
};

// Refuses an argument that is not UTF-8, which protobuf cannot carry.
std::string CheckUtf8(const std::string& argument);

// Applies an action to each run, and goes on after an error, which it prints. Returns whether there
// was none.
bool ForEachRun(const std::vector<std::string>& runs,
                absl::FunctionRef<void(const std::string&)> action);

// The verbs, a file each.
std::unique_ptr<Command> MakeSubmit();
std::unique_ptr<Command> MakeInit();
std::unique_ptr<Command> MakeWatch();
std::unique_ptr<Command> MakeLogs();
std::unique_ptr<Command> MakeWait();
std::unique_ptr<Command> MakeStop();
std::unique_ptr<Command> MakeResume();
std::unique_ptr<Command> MakeFork();
std::unique_ptr<Command> MakeSweep();
std::unique_ptr<Command> MakeQueue();
std::unique_ptr<Command> MakePriority();
std::unique_ptr<Command> MakeList();
std::unique_ptr<Command> MakeShow();
std::unique_ptr<Command> MakeKeys();
std::unique_ptr<Command> MakeCompare();
std::unique_ptr<Command> MakePlot();
std::unique_ptr<Command> MakeMetrics();
std::unique_ptr<Command> MakeCheckpoints();
std::unique_ptr<Command> MakeFiles();
std::unique_ptr<Command> MakeExport();
std::unique_ptr<Command> MakePredict();
std::unique_ptr<Command> MakeEvaluate();
std::unique_ptr<Command> MakeGenerate();
std::unique_ptr<Command> MakeTag();
std::unique_ptr<Command> MakeNote();
std::unique_ptr<Command> MakeRename();
std::unique_ptr<Command> MakePin();
std::unique_ptr<Command> MakeDelete();
std::unique_ptr<Command> MakeRestore();
std::unique_ptr<Command> MakeGc();
std::unique_ptr<Command> MakeBackup();
std::unique_ptr<Command> MakeCheck();
std::unique_ptr<Command> MakeServer();
std::unique_ptr<Command> MakeCompletion();
std::unique_ptr<Command> MakeUi();
std::unique_ptr<Command> MakeImport();

}  // namespace reprise
