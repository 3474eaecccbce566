#include "client/commands/command.h"

#include <absl/strings/str_replace.h>
#include <unistd.h>
#include <utf8_validity.h>

#include "client/output/failure.h"
#include "common/text/printable.h"
#include "core/base/error.h"

namespace reprise {
namespace {

constexpr int64_t kDefaultRows = 50;

}  // namespace

Client& Command::client() {
  if (client_) return *client_;
  ClientOptions options = ClientOptions::FromEnvironment();
  options.on_waiting = [] {
    fmt::print(stderr, "{}waiting for the server; `reprise server start` brings it back\n",
               isatty(STDERR_FILENO) != 0 ? "\n" : "");
  };
  return *(client_ = std::make_unique<Client>(std::move(options)));
}

CLI::App* AddVerb(CLI::App& app, const char* name, const char* summary, const char* examples) {
  return app.add_subcommand(name, summary)
      ->footer("EXAMPLES:\n  " + absl::StrReplaceAll(examples, {{"\n", "\n  "}}));
}

std::string CheckUtf8(const std::string& argument) {
  return utf8_range::IsStructurallyValid(argument) ? "" : Printable(argument) + " is not UTF-8";
}

void AddRun(CLI::App& verb, std::string& run) {
  verb.add_option("RUN", run, "A run's id or name")->required()->check(CheckUtf8)->type_name("");
}

void AddRuns(CLI::App& verb, std::vector<std::string>& runs) {
  verb.add_option("RUN", runs, "Runs' ids or names")->required()->check(CheckUtf8)->type_name("");
}

void AddOverrides(CLI::App& verb, std::vector<std::string>& overrides) {
  verb.add_option("OVERRIDE", overrides, "key=value, to change the spec; the value is YAML")
      ->type_name("");
}

void AddFrom(CLI::App& verb, std::string& checkpoint, const char* fallback) {
  verb.add_option("--from", checkpoint,
                  fmt::format("The snapshot: latest, best or a step (default: {})", fallback))
      ->check(CheckUtf8)
      ->type_name("CHECKPOINT");
}

void AddFollow(CLI::App& verb, bool& follow) {
  verb.add_flag("-f,--follow", follow, "Follow the run until it is at rest; Ctrl-C detaches");
}

void AddPlacement(CLI::App& verb, v1::Placement& placement) {
  verb.add_option_function<int64_t>(
          "--priority", [&](int64_t priority) { placement.set_priority(priority); },
          "A higher one goes first, and preempts a lower one")
      ->type_name("N");
  verb.add_option_function<std::vector<std::string>>(
          "--after",
          [&](const auto& runs) { placement.mutable_after()->Add(runs.begin(), runs.end()); },
          "Start once this run has succeeded; may be repeated")
      ->allow_extra_args(false)
      ->check(CheckUtf8)
      ->type_name("RUN");
}

CLI::Option* AddJson(CLI::App& verb, bool& json) {
  return verb.add_flag("--json", json, "Print JSON");
}

void AddJsonOrCsv(CLI::App& verb, bool& json, bool& csv) {
  CLI::Option* const other = AddJson(verb, json);
  verb.add_flag("--csv", csv, "Print CSV")->excludes(other);
}

void ListingOptions::Declare(CLI::App& verb, const char* rows) {
  verb.add_option("--limit", limit,
                  fmt::format("The most {} to list; 0 for all (default: {}, and all with --json or "
                              "--csv)",
                              rows, kDefaultRows))
      ->check(CLI::Range(int64_t{0}, int64_t{1} << 40).description(""));
  AddJsonOrCsv(verb, json, csv);
}

int64_t ListingOptions::MostRows() const { return limit.value_or(json || csv ? 0 : kDefaultRows); }

void ListingOptions::TellOfMore(const char* rows) const {
  std::fflush(stdout);
  if (!limit) fmt::print(stderr, "there are more {}; `--limit 0` lists all\n", rows);
}

bool ForEachRun(const std::vector<std::string>& runs,
                absl::FunctionRef<void(const std::string&)> action) {
  bool all = true;
  for (const std::string& run : runs) {
    try {
      action(run);
    } catch (const Error& error) {
      if (error.code() == Code::kUnavailable) throw;
      ReportFailure(error);
      all = false;
    }
  }
  return all;
}

}  // namespace reprise
