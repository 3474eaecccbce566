#include "core/snapshot/export.h"

#include <fmt/format.h>

#include "client/commands/command.h"
#include "client/output/file.h"
#include "client/output/format.h"
#include "common/text/printable.h"

namespace reprise {
namespace {

class ExportCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "export", "Write a run's weights as a safetensors file",
                             "reprise export 7 -o model.safetensors\n"
                             "reprise export 7 --from latest --whole -o state.safetensors");
    AddRun(*verb, run_);
    verb->add_option("-o,--output", file_, "The file to write")->required()->type_name("FILE");
    AddFrom(*verb, checkpoint_);
    verb->add_flag("--whole", whole_, "Write the snapshot as it is, with the optimizer's state");
    return verb;
  }

  int Run() override {
    const v1::Run run = client().Get(run_);
    Client::Download download = client().DownloadSnapshot(std::to_string(run.id()), checkpoint_);
    if (!whole_) download.bytes = ExportWeights(download.bytes, run.spec());
    ReplaceFile(file_, [&](std::ostream& out) { out << download.bytes; });
    fmt::print(stderr, "wrote {} from {}\n", Printable(file_),
               DescribeSnapshot(download.snapshot.summary()));
    return 0;
  }

 private:
  std::string run_;
  std::string file_;
  std::string checkpoint_;
  bool whole_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeExport() { return std::make_unique<ExportCommand>(); }

}  // namespace reprise
