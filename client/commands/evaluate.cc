#include <fmt/format.h>

#include "client/commands/data_options.h"
#include "client/output/json.h"
#include "client/output/results.h"
#include "common/text/printable.h"

namespace reprise {
namespace {

class EvaluateCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "evaluate", "Measure a run's model on some data",
                             "reprise evaluate 7 held_out.csv\n"
                             "reprise evaluate 7 held_out.csv --from latest --json");
    options_.Declare(*verb);
    return verb;
  }

  int Run() override {
    const v1::Evaluation evaluation = client().Evaluate(options_.Resolve(client()));
    for (const std::string& note : evaluation.notes()) fmt::print(stderr, "{}\n", Printable(note));
    if (options_.json()) {
      fmt::print("{}\n", ToJson(evaluation));
    } else {
      fmt::print("{}", options_.csv() ? ToCsv(evaluation) : ToText(evaluation));
    }
    return 0;
  }

 private:
  SubjectOptions options_;
};

}  // namespace

std::unique_ptr<Command> MakeEvaluate() { return std::make_unique<EvaluateCommand>(); }

}  // namespace reprise
