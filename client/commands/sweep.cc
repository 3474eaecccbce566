#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "client/commands/data_options.h"
#include "client/commands/follow.h"
#include "client/commands/sweep_verbs.h"
#include "client/output/json.h"
#include "client/output/sweep_view.h"
#include "common/text/printable.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise {
namespace {

// Whether an override's value starts as `choice(` does. The server knows which words there are.
bool IsVaried(std::string_view value) {
  const size_t bracket = value.find('(');
  return bracket != 0 && bracket != std::string_view::npos &&
         std::ranges::all_of(value.substr(0, bracket), [](char letter) {
           return absl::ascii_isalpha(letter) || letter == '_';
         });
}

class SweepCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(
        app, "sweep", "Queue a search over a spec's keys, and print its id",
        "reprise sweep spec.yaml optimizer.lr='loguniform(1e-4,1e-1)' --trials 64 --asha -f\n"
        "reprise sweep spec.yaml train.batch_size='choice(32,64)' seed='range(0,3)' --preview\n"
        "reprise sweep show 3");
    verb->add_option("SPEC", spec_, "A YAML file; or with --target, the data")
        ->check(CheckUtf8)
        ->type_name("");
    verb->add_option(
            "SETTING", arguments_,
            "key=VALUES, where that is choice(A,B,…), range(START,STOP[,STEP]), uniform(LOW,HIGH), "
            "loguniform(LOW,HIGH), or one value for all trials")
        ->check(CheckUtf8)
        ->type_name("");
    inference_.Declare(*verb);
    DeclarePlan(*verb);
    AddPlacement(*verb, *request_.mutable_placement());
    verb->add_flag("-f,--follow", follow_, "Follow its leaderboard until it is at rest");
    CLI::Option* const preview = verb->add_flag("--preview,--dry-run", preview_,
                                                "Check and list the trials, and queue none");
    AddJsonOrCsv(*verb, json_, csv_);
    for (const char* format : {"--json", "--csv"}) verb->get_option(format)->needs(preview);
    verbs_.Declare(*verb);
    return verb;
  }

  int Run() override {
    if (verbs_.chosen() != spec_.empty()) {
      throw Invalid("give either a SPEC or one of `sweep`'s own verbs; see `reprise sweep --help`");
    }
    if (verbs_.chosen()) return verbs_.Run(client());
    if (const std::string nearest = verbs_.Suggest(spec_);
        !nearest.empty() && !std::filesystem::exists(spec_)) {
      throw Invalid("{} is neither a file nor a verb of `sweep`{}", Quoted(spec_), nearest);
    }
    CompletePlan();
    if (preview_) return Preview();
    const v1::Sweep sweep = client().CreateSweep(request_);
    fmt::print("{}\n", sweep.id());
    std::fflush(stdout);
    fmt::print(stderr, "{}\n", DescribePlan(sweep.plan()));
    return follow_ ? FollowSweep(client(), sweep.id(), stderr) : 0;
  }

 private:
  v1::SweepPlan& plan() { return *request_.mutable_plan(); }

  void DeclarePlan(CLI::App& verb) {
    const auto add_number = [&](const char* name, const char* help,
                                const std::function<void(const int64_t&)>& set) {
      return verb.add_option_function<int64_t>(name, set, help)
          ->check(CLI::NonNegativeNumber.description(""))
          ->type_name("N");
    };
    add_number("--trials", "Draw this many at random (default: the whole grid)",
               [this](int64_t trials) { plan().set_trials(trials); });
    add_number("--seed", "Decides the draws (default: 0)",
               [this](int64_t seed) { plan().set_seed(seed); });
    verb.add_option_function<std::string>(
            "--metric", [this](const std::string& metric) { plan().set_metric(metric); },
            "What ranks the trials (default: train.monitor)")
        ->check(CheckUtf8)
        ->type_name("NAME");
    CLI::Option* const asha = verb.add_flag_callback(
        "--asha", [this] { plan().mutable_asha(); }, "Pause the trials that fall behind");
    add_number("--reduction", "One in this many goes on from each rung (default: 3)",
               [this](int64_t reduction) { plan().mutable_asha()->set_reduction(reduction); })
        ->needs(asha);
    add_number("--rungs", "How often trials are compared (default: as the trials and epochs allow)",
               [this](int64_t rungs) { plan().mutable_asha()->set_rungs(rungs); })
        ->needs(asha);
  }

  // What all trials share is set first, so a varied key would silently replace it.
  void RequireLasting(const std::string& key) {
    for (const v1::SweepParameter& varied : plan().parameters()) {
      if (!(key + ".").starts_with(varied.key() + ".")) continue;
      throw Invalid("{} would be lost, since the sweep varies {}; put it among those values",
                    Quoted(key), Quoted(varied.key()));
    }
  }

  void CompletePlan() {
    std::vector<std::string> overrides;
    for (const std::string& argument : arguments_) {
      const size_t equals = argument.find('=');
      if (equals == std::string::npos || !IsVaried(std::string_view(argument).substr(equals + 1))) {
        RequireLasting(argument.substr(0, equals));
        overrides.push_back(argument);
        continue;
      }
      v1::SweepParameter& parameter = *plan().add_parameters();
      parameter.set_key(argument.substr(0, equals));
      parameter.set_values(argument.substr(equals + 1));
    }
    *plan().mutable_spec() = inference_.Load(client(), spec_, std::move(overrides));
    plan().set_folder(Printable(std::filesystem::current_path().string()));
  }

  int Preview() {
    const v1::PreviewSweepResponse preview = client().PreviewSweep(plan());
    if (json_) {
      PrintJsonArray(preview.trials(), preview.plan());
    } else {
      const OutputTable table = PreviewTable(preview.plan(), preview.trials());
      fmt::print("{}", csv_ ? table.ToCsv() : table.ToText());
    }
    std::fflush(stdout);
    fmt::print(stderr, "{}\n", DescribePlan(preview.plan()));
    return 0;
  }

  std::string spec_;
  std::vector<std::string> arguments_;
  InferenceOptions inference_;
  v1::CreateSweepRequest request_;
  bool follow_ = false;
  bool preview_ = false;
  bool json_ = false;
  bool csv_ = false;
  SweepVerbs verbs_;
};

}  // namespace

std::unique_ptr<Command> MakeSweep() { return std::make_unique<SweepCommand>(); }

}  // namespace reprise
