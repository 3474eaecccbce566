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
    subject_.Declare(*verb);
    AddJsonOrCsv(*verb, json_, csv_);
    return verb;
  }

  int Run() override {
    std::vector<std::string> columns;
    JsonArrayPrinter array;
    client().Predict(subject_.Resolve(client()), [&](const v1::Predictions& part) {
      if (!part.columns().empty()) columns.assign(part.columns().begin(), part.columns().end());
      if (!json_) return fmt::print("{}", ToCsv(part));
      for (const auto& row : part.rows()) array.Add(ToJson(columns, row));
    });
    if (json_) array.Finish();
    return 0;
  }

 private:
  SubjectOptions subject_;
  bool json_ = false;
  bool csv_ = false;
};

}  // namespace

std::unique_ptr<Command> MakePredict() { return std::make_unique<PredictCommand>(); }

}  // namespace reprise
