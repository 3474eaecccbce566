#include "client/output/results.h"

#include <fmt/ranges.h>

#include <ranges>

#include "client/output/format.h"
#include "client/output/json.h"
#include "client/output/table.h"
#include "common/text/printable.h"
#include "core/base/text.h"

namespace reprise {
namespace {

using google::protobuf::Value;

template <class Items, class Show>
std::string Separated(const Items& items, Show show) {
  return fmt::to_string(fmt::join(items | std::views::transform(show), ","));
}

template <class Items, class Show>
std::string JsonList(const Items& items, Show show) {
  return "[" + Separated(items, show) + "]";
}

std::string JsonCell(const Value& cell) {
  if (cell.has_list_value()) return JsonList(cell.list_value().values(), JsonCell);
  return cell.has_string_value() ? JsonString(cell.string_value())
                                 : JsonNumber(cell.number_value());
}

std::string CsvCell(const Value& cell) {
  if (cell.has_number_value()) return fmt::to_string(cell.number_value());
  if (cell.has_list_value()) return CsvText(JsonCell(cell));
  // A label such as -1 is no formula.
  return ParseNumber(cell.string_value()) ? cell.string_value() : CsvText(cell.string_value());
}

std::span<const int64_t> CountsOf(const v1::ConfusionMatrix& matrix, int actual) {
  const size_t classes = matrix.classes_size();
  return std::span(matrix.counts()).subspan(actual * classes, classes);
}

std::string JsonMatrix(const v1::ConfusionMatrix& matrix) {
  const auto row = [&](int actual) {
    return fmt::format("[{}]", fmt::join(CountsOf(matrix, actual), ","));
  };
  return fmt::format(R"({{"head":{},"classes":{},"counts":{}}})", JsonString(matrix.head()),
                     JsonList(matrix.classes(), JsonString),
                     JsonList(std::views::iota(0, matrix.classes_size()), row));
}

std::string TextMatrix(const v1::ConfusionMatrix& matrix) {
  constexpr int kWidestShown = 30;
  if (matrix.classes_size() > kWidestShown) {
    return fmt::format("--json has the confusion matrix of its {} classes\n",
                       matrix.classes_size());
  }
  std::vector<std::string> header{"actual \\ predicted"};
  header.insert(header.end(), matrix.classes().begin(), matrix.classes().end());
  OutputTable table(header);
  for (int actual = 0; actual < matrix.classes_size(); ++actual) {
    std::vector<Cell> row{Cell::Text(matrix.classes(actual))};
    for (const int64_t count : CountsOf(matrix, actual)) row.push_back(Cell::Integer(count));
    table.AddRow(std::move(row));
  }
  return table.ToText();
}

OutputTable FiguresOf(const v1::Evaluation& evaluation) {
  OutputTable table({"name", "value"});
  table.AddRow({Cell::Text("rows"), Cell::Integer(evaluation.rows())});
  for (const auto& [name, value] : Sorted(evaluation.metrics())) {
    table.AddRow({Cell::Text(name), Cell::Figure(value)});
  }
  return table;
}

}  // namespace

std::string ToCsv(const v1::Predictions& part) {
  std::string text = part.columns().empty() ? "" : Separated(part.columns(), CsvText) + "\n";
  for (const auto& row : part.rows()) text += Separated(row.values(), CsvCell) + "\n";
  return text;
}

std::string ToJson(std::span<const std::string> columns, const google::protobuf::ListValue& row) {
  const auto member = [&](int i) {
    return JsonString(columns[i]) + ":" + JsonCell(row.values().at(i));
  };
  return "{" + Separated(std::views::iota(0, static_cast<int>(columns.size())), member) + "}";
}

std::string ToText(const v1::Evaluation& evaluation) {
  std::string text = FiguresOf(evaluation).ToText();
  for (const v1::ConfusionMatrix& matrix : evaluation.confusion()) {
    text += fmt::format("\n{}\n{}", Printable(matrix.head()), TextMatrix(matrix));
  }
  return text;
}

std::string ToCsv(const v1::Evaluation& evaluation) { return FiguresOf(evaluation).ToCsv(); }

std::string ToJson(const v1::Evaluation& evaluation) {
  const auto member = [](const auto& figure) {
    return JsonString(figure.first) + ":" + JsonNumber(figure.second);
  };
  return fmt::format(R"({{"rows":{},"metrics":{{{}}},"confusion":{}}})", evaluation.rows(),
                     Separated(Sorted(evaluation.metrics()), member),
                     JsonList(evaluation.confusion(), JsonMatrix));
}

std::string ToText(const v1::DryRunReport& report) {
  const v1::TrainingPlan& plan = report.plan();
  std::string text;
  const auto section = [&](const char* title, const auto& lines) {
    if (!lines.empty()) text += fmt::format("{}\n", title);
    for (const std::string& line : lines) text += fmt::format("  {}\n", Printable(line));
  };
  section("notes", report.notes());
  section("columns", report.columns());
  section("layers", report.layers());
  return text + fmt::format(
                    "rows        {} to train on, {} to validate, {} to test\n"
                    "parameters  {}\n"
                    "steps       {}, at {} an epoch\n"
                    "tried one step: its loss is {}\n",
                    FormatCount(plan.train_rows()), FormatCount(plan.validation_rows()),
                    FormatCount(plan.test_rows()), FormatCount(plan.parameter_count()),
                    FormatCount(plan.total_steps()), FormatCount(plan.steps_per_epoch()),
                    FormatFigure(report.first_loss()));
}

std::string ToJson(const v1::DryRunReport& report) {
  const v1::TrainingPlan& plan = report.plan();
  return fmt::format(
      R"({{"train_rows":{},"validation_rows":{},"test_rows":{},"parameter_count":{},)"
      R"("total_steps":{},"steps_per_epoch":{},"first_loss":{},"columns":{},"layers":{},"notes":{}}})",
      plan.train_rows(), plan.validation_rows(), plan.test_rows(), plan.parameter_count(),
      plan.total_steps(), plan.steps_per_epoch(), JsonNumber(report.first_loss()),
      JsonList(report.columns(), JsonString), JsonList(report.layers(), JsonString),
      JsonList(report.notes(), JsonString));
}

}  // namespace reprise
