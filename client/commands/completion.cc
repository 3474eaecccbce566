#include <fmt/format.h>

#include <span>

#include "client/commands/command.h"
#include "client/output/format.h"
#include "common/text/printable.h"
#include "core/base/error.h"

namespace reprise {
namespace {

// Each script asks the program, and never lets the shell expand what comes back.
constexpr const char* kBashScript = R"sh(_reprise() {
  local word quoted
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    printf -v quoted %q "$word"
    COMPREPLY+=("$quoted")
  done < <("$1" completion bash -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _reprise reprise
)sh";

constexpr const char* kZshScript = R"sh(#compdef reprise
_reprise() {
  local word about
  local -a found shown
  while IFS=$'\t' read -r word about; do
    found+=("$word")
    shown+=("$word${about:+  -- $about}")
  done < <("${words[1]}" completion zsh -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)
  if (( $#found )); then compadd -l -d shown -a found; else _files; fi
}
if [[ $funcstack[1] == _reprise ]]; then _reprise; else compdef _reprise reprise; fi
)sh";

// Prints what could stand in place of the last word of a command, a candidate a line.
class Completer {
 public:
  Completer(const CLI::App& app, std::span<const std::string> words)
      : verb_(&app), typed_(words.back()) {
    for (const std::string& word : words.first(words.size() - 1)) {
      const auto named =
          verb_->get_subcommands([&](const CLI::App* verb) { return verb->get_name() == word; });
      if (option_ != nullptr) {
        option_ = nullptr;
      } else if (!named.empty()) {
        verb_ = named[0];
      } else if (!word.starts_with('-')) {
        ++arguments_;
      } else if (const auto* option = verb_->get_option_no_throw(word);
                 option != nullptr && option->get_items_expected_max() > 0) {
        option_ = option;
      }
    }
  }

  void Print() const {
    if (option_ != nullptr) return OfferValues(*option_);
    if (typed_.starts_with('-')) {
      for (const CLI::Option* option : verb_->get_options()) {
        for (const std::string& name : option->get_lnames())
          Offer("--" + name, option->get_description());
      }
      return;
    }
    for (const CLI::App* verb : verb_->get_subcommands(nullptr))
      Offer(verb->get_name(), verb->get_description());
    int left = arguments_;
    for (const CLI::Option* option :
         verb_->get_options([](const CLI::Option* o) { return o->get_positional(); })) {
      if (left < option->get_items_expected_max()) return OfferValues(*option);
      left -= option->get_items_expected_max();
    }
  }

 private:
  void Offer(const std::string& word, const std::string& about = "") const {
    if (word.starts_with(typed_) && Printable(word) == word)
      fmt::print("{}\t{}\n", word, Printable(about));
  }

  void OfferValues(const CLI::Option& option) const {
    const std::string name = option.get_name();
    if (name == "RUN") OfferRuns();
    if (name == "--sort" || name == "--where" || name == "--columns")
      OfferKeys(/*metrics_only=*/false);
    if (name == "--metric" || (name == "NAME" && verb_->get_name() == "metrics"))
      OfferKeys(/*metrics_only=*/true);
    if (name == "--from") {
      for (const char* word : {"best", "latest"}) Offer(word);
    }
    if (name == "SHELL") {
      for (const char* word : {"bash", "zsh"}) Offer(word);
    }
  }

  // Ids, or names once a letter is typed.
  void OfferRuns() const {
    constexpr int64_t kNewestRuns = 200;
    const bool by_id = typed_.find_first_not_of("0123456789") == std::string::npos;
    v1::ListRunsRequest request;
    request.set_deleted(verb_->get_name() == "restore");
    request.add_columns("name");
    RunningServer().ListPages(request, kNewestRuns, [&](const v1::ListRunsResponse& page) {
      for (const v1::Row& row : page.rows()) {
        const std::string& name = row.cells(0).text();
        by_id ? Offer(std::to_string(row.id()), name) : Offer(name);
      }
    });
  }

  // Completes the last of a list.
  void OfferKeys(bool metrics_only) const {
    const std::string earlier = typed_.substr(0, typed_.rfind(',') + 1);
    for (const v1::Key& key : RunningServer().ListKeys()) {
      if (!metrics_only || key.kind() == v1::Key::KIND_METRIC)
        Offer(earlier + key.name(), KindName(key));
    }
  }

  // A key press must not start a server.
  static Client RunningServer() {
    ClientOptions options = ClientOptions::FromEnvironment();
    options.starts_server = false;
    return Client(std::move(options));
  }

  const CLI::App* verb_;
  const CLI::Option* option_ = nullptr;  // The one that awaits its value.
  int arguments_ = 0;
  std::string typed_;
};

class CompletionCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    app_ = &app;
    CLI::App* verb =
        AddVerb(app, "completion", "Print the script that completes commands in bash or zsh",
                "source <(reprise completion bash)\n"
                "source <(reprise completion zsh)");
    verb->add_option("SHELL", shell_, "bash or zsh")
        ->required()
        ->check(CLI::IsMember({"bash", "zsh"}).description(""))
        ->type_name("");
    verb->add_option("WORD", words_, "After --: a command, whose last word is to be completed")
        ->type_name("");
    return verb;
  }

  int Run() override {
    if (words_.empty()) {
      fmt::print("{}", shell_ == "bash" ? kBashScript : kZshScript);
    } else {
      Completer(*app_, words_).Print();
    }
    return 0;
  }

 private:
  const CLI::App* app_ = nullptr;
  std::string shell_;
  std::vector<std::string> words_;
};

}  // namespace

std::unique_ptr<Command> MakeCompletion() { return std::make_unique<CompletionCommand>(); }

}  // namespace reprise
