#include "client/commands/data_options.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise {
namespace {

class InitCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb =
        AddVerb(app, "init", "Print a spec that suits some data, with each guess explained",
                "reprise init houses.csv --target price > houses.yaml\n"
                "reprise init photos/ --target label model.exported=net.pt2");
    verb->add_option("DATA", data_, "A table, arrays, or a folder of images")
        ->required()
        ->check(CheckUtf8)
        ->type_name("");
    verb->add_option("OVERRIDE", overrides_, "data.KEY=VALUE, or model.exported=FILE")
        ->type_name("");
    inference_.Declare(*verb)->required();
    return verb;
  }

  int Run() override {
    const std::string yaml = inference_.Infer(client(), data_, overrides_);
    if (!overrides_.empty()) {
      throw Invalid(
          "init takes only data.KEY and model.exported; give {} to submit, or edit the spec",
          Quoted(overrides_[0]));
    }
    fmt::print("{}", yaml);
    return 0;
  }

 private:
  std::string data_;
  std::vector<std::string> overrides_;
  InferenceOptions inference_;
};

}  // namespace

std::unique_ptr<Command> MakeInit() { return std::make_unique<InitCommand>(); }

}  // namespace reprise
