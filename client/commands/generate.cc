#include <fmt/format.h>
#include <unistd.h>

#include "client/commands/command.h"
#include "client/output/json.h"
#include "common/text/printable.h"

namespace reprise {
namespace {

class GenerateCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "generate", "Sample text from a language model",
                             "reprise generate 7 --prompt 'ROMEO:' --length 500 --temperature 0.7");
    AddRun(*verb, run_);
    AddFrom(*verb, checkpoint_);
    verb->add_option("--prompt", prompt_, "The text to continue (default: a line break)")
        ->check(CheckUtf8);
    verb->add_option("--length", length_, "The characters to sample")->capture_default_str();
    verb->add_option("--temperature", temperature_, "0 takes the likeliest character")
        ->capture_default_str();
    verb->add_option("--seed", seed_, "The same seed gives the same text")->capture_default_str();
    AddJson(*verb, json_);
    return verb;
  }

  int Run() override {
    v1::GenerateTextRequest request;
    request.set_run(run_);
    request.set_checkpoint(checkpoint_);
    request.set_prompt(prompt_);
    request.set_length(length_);
    request.set_temperature(temperature_);
    request.set_seed(seed_);
    const std::string text = client().GenerateText(request);
    if (json_) {
      fmt::print("{{\"prompt\":{},\"text\":{}}}\n", JsonString(prompt_), JsonString(text));
    } else {
      fmt::print("{}\n",
                 isatty(STDOUT_FILENO) != 0 ? PrintableLines(prompt_ + text) : prompt_ + text);
    }
    return 0;
  }

 private:
  std::string run_;
  std::string checkpoint_;
  std::string prompt_;
  int64_t length_ = v1::GenerateTextRequest().length();
  double temperature_ = v1::GenerateTextRequest().temperature();
  uint64_t seed_ = 0;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeGenerate() { return std::make_unique<GenerateCommand>(); }

}  // namespace reprise
