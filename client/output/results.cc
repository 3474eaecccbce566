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

std::string JsonCell(const Value& cell) {
  if (cell.has_list_value()) return "[" + Separated(cell.list_value().values(), JsonCell) + "]";
  return cell.has_string_value() ? JsonString(cell.string_value())
                                 : JsonNumber(cell.number_value());
}

std::string CsvCell(const Value& cell) {
  if (cell.has_number_value()) return fmt::to_string(cell.number_value());
  if (cell.has_list_value()) return CsvText(JsonCell(cell));
  // A label such as -1 is no formula.
  return ParseNumber(cell.string_value()) ? cell.string_value() : CsvText(cell.string_value());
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
    for (int predicted = 0; predicted < matrix.classes_size(); ++predicted)
      row.push_back(Cell::Integer(matrix.counts(actual * matrix.classes_size() + predicted)));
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

}  // namespace reprise
