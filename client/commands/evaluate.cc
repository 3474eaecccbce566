#include <fmt/format.h>

#include "client/commands/data_options.h"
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
    subject_.Declare(*verb);
    AddJsonOrCsv(*verb, json_, csv_);
    return verb;
  }

  int Run() override {
    const v1::Evaluation evaluation = client().Evaluate(subject_.Resolve(client()));
    for (const std::string& note : evaluation.notes()) fmt::print(stderr, "{}\n", Printable(note));
    if (json_) {
      fmt::print("{}\n", ToJson(evaluation));
    } else {
      fmt::print("{}", csv_ ? ToCsv(evaluation) : ToText(evaluation));
    }
    return 0;
  }

 private:
  SubjectOptions subject_;
  bool json_ = false;
  bool csv_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeEvaluate() { return std::make_unique<EvaluateCommand>(); }

}  // namespace reprise
