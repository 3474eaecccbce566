#include <fmt/format.h>

#include "client/commands/data_options.h"
#include "client/output/json.h"
#include "client/output/results.h"

namespace reprise {
namespace {

class PredictCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "predict", "Print a prediction for each row of some data, as CSV",
                             "reprise predict 7 new.csv > predictions.csv\n"
                             "reprise predict 7 old.csv data.encoding=latin1 --json");
    options_.Declare(*verb);
    return verb;
  }

  int Run() override {
    std::vector<std::string> columns;
    JsonArrayPrinter array;
    client().Predict(options_.Resolve(client()), [&](const v1::Predictions& part) {
      if (!part.columns().empty()) columns.assign(part.columns().begin(), part.columns().end());
      if (!options_.json()) return fmt::print("{}", ToCsv(part));
      for (const auto& row : part.rows()) array.Add(ToJson(columns, row));
    });
    if (options_.json()) array.Finish();
    return 0;
  }

 private:
  SubjectOptions options_;
};

}  // namespace

std::unique_ptr<Command> MakePredict() { return std::make_unique<PredictCommand>(); }

}  // namespace reprise
