#include "client/commands/command.h"
#include "client/commands/gateway.h"

namespace reprise {
namespace {

class UiCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "ui", "Serve the dashboard and the MLflow API on loopback",
                             "reprise ui\n"
                             "reprise ui --port 9000");
    verb->add_option("--port", port_,
                     "The port, or 0 for any (default: the last one, at first 7377)")
        ->check(CLI::Range(0, 65535).description(""))
        ->type_name("N");
    verb->add_flag("--new-token", new_token_,
                   "Replace the token, which locks out earlier links and scripts");
    return verb;
  }

  int Run() override {
    std::vector<std::string> arguments = {"serve", new_token_ ? "new" : "kept"};
    if (port_) arguments.push_back(std::to_string(*port_));
    ExecGateway(std::move(arguments));
  }

 private:
  std::optional<int> port_;
  bool new_token_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeUi() { return std::make_unique<UiCommand>(); }

}  // namespace reprise
