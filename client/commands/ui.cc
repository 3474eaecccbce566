#include "client/commands/command.h"
#include "common/os/process.h"
#include "core/base/error.h"

namespace reprise {
namespace {

class UiCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "ui", "Serve the dashboard on loopback, and print its link",
                             "reprise ui\n"
                             "reprise ui --port 9000");
    verb->add_option("--port", port_,
                     "The port, or 0 for any (default: 7377, or any if that is taken)")
        ->check(CLI::Range(0, 65535).description(""))
        ->type_name("N");
    return verb;
  }

  int Run() override {
    std::vector<std::string> arguments = {SiblingProgram("reprise-gateway")};
    if (!std::filesystem::exists(arguments[0])) {
      throw Error(Code::kNotFound, "{} is not built; `scripts/run ui` builds it", arguments[0]);
    }
    if (port_) arguments.push_back(std::to_string(*port_));
    Exec(std::move(arguments));
  }

 private:
  std::optional<int> port_;
};

}  // namespace

std::unique_ptr<Command> MakeUi() { return std::make_unique<UiCommand>(); }

}  // namespace reprise
