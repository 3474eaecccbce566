#include "client/commands/command.h"
#include "client/commands/gateway.h"

namespace reprise {
namespace {

class ImportCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(
        app, "import", "Copy the runs of another tracker; repeating it adds only what is new",
        "reprise import mlflow http://localhost:5000\n"
        "MLFLOW_TRACKING_TOKEN=... reprise import mlflow https://mlflow.example.org");
    verb->add_option("TRACKER", tracker_, "mlflow")
        ->required()
        ->check(CLI::IsMember({"mlflow"}).description(""))
        ->type_name("");
    verb->add_option("URL", url_, "Its running server")->required()->type_name("");
    return verb;
  }

  int Run() override { ExecGateway({"import", url_}); }

 private:
  std::string tracker_;
  std::string url_;
};

}  // namespace

std::unique_ptr<Command> MakeImport() { return std::make_unique<ImportCommand>(); }

}  // namespace reprise
