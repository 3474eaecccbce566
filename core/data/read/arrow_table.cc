#include "core/data/read/arrow_table.h"

#include <arrow/array.h>
#include <arrow/array/concatenate.h>
#include <arrow/scalar.h>
#include <arrow/table.h>

#include <cmath>

#include "core/base/text.h"
#include "core/data/read/arrow_status.h"
#include "core/data/read/cells.h"

namespace reprise {
namespace {

// Converts one Arrow array to a Column.
class ArrowConverter {
 public:
  ArrowConverter(const Request& request, const Reading& reading)
      : request_(request), reading_(reading), cells_(reading.data, reading.data.decimal() == ",") {}

  Column Convert(const arrow::Array& array) {
    if (array.type_id() == arrow::Type::NA) return {.rows = array.length()};
    const auto* lists = dynamic_cast<const arrow::ListArray*>(&array);
    column_ = lists != nullptr ? ListColumn(InnerWidth(*lists->values())) : ScalarColumn();
    for (int64_t row = 0; row < array.length(); ++row) {
      if (lists == nullptr) {
        AddValue(array, row);
        ++column_.rows;
        continue;
      }
      for (int i = 0; lists->IsValid(row) && i < lists->value_length(row); ++i) {
        AddStep(*lists->values(), lists->value_offset(row) + i);
      }
      column_.EndList();
    }
    return std::move(column_);
  }

 private:
  static int64_t InnerWidth(const arrow::Array& steps) {
    const auto* lists = dynamic_cast<const arrow::ListArray*>(&steps);
    for (int64_t i = 0; lists != nullptr && i < lists->length(); ++i) {
      if (lists->value_length(i) > 0) return lists->value_length(i);
    }
    return 1;
  }

  Error Fault(std::string_view cause) const {
    return Invalid("{}, row {}, column {}: {}", reading_.file, column_.rows + 1,
                   Quoted(request_.column), cause);
  }

  void AddStep(const arrow::Array& steps, int64_t step) {
    const auto* lists = dynamic_cast<const arrow::ListArray*>(&steps);
    if (lists == nullptr) return AddValue(steps, step);
    if (lists->IsValid(step) && lists->value_length(step) != column_.width()) {
      throw Fault(fmt::format("a step has {} values, but the first has {}",
                              lists->value_length(step), column_.width()));
    }
    for (int64_t i = 0; i < column_.width(); ++i) {
      if (lists->IsValid(step)) {
        AddValue(*lists->values(), lists->value_offset(step) + i);
      } else {
        AddText("");
      }
    }
  }

  void AddValue(const arrow::Array& array, int64_t i) {
    if (array.IsNull(i)) return AddText("");
    switch (array.type_id()) {
      case arrow::Type::STRING:
        return AddText(static_cast<const arrow::StringArray&>(array).GetView(i));
      case arrow::Type::DOUBLE:
        return AddNumber(static_cast<const arrow::DoubleArray&>(array).Value(i));
      case arrow::Type::INT64:
        return AddNumber(static_cast<const arrow::Int64Array&>(array).Value(i));
      default:
        if (arrow::is_nested(array.type_id())) {
          throw Fault("a value of the type " + array.type()->ToString() + " cannot be read");
        }
        AddText(Unwrap(array.GetScalar(i), reading_.file)->ToString());
    }
  }

  template <class Number>
  void AddNumber(Number number) {
    if (request_.type == CellType::kNumber && std::isfinite(static_cast<float>(number)) &&
        reading_.data.missing().empty()) {
      column_.numbers.push_back(static_cast<float>(number));
    } else {
      AddText(std::isnan(static_cast<double>(number)) ? "" : fmt::to_string(number));
    }
  }

  void AddText(std::string_view text) {
    if (request_.type == CellType::kText) {
      return column_.codes.push_back(cells_.Word(text, column_.dictionary));
    }
    const std::optional<float> number = cells_.Number(text);
    if (!number) throw Fault(NotANumber(text));
    column_.numbers.push_back(*number);
  }

  const Request& request_;
  const Reading& reading_;
  CellReader cells_;
  Column column_;
};

}  // namespace

void DeliverArrowTable(const arrow::Table& table, const Reading& reading) {
  if (table.num_rows() == 0) return;
  const std::vector<std::string> names = table.ColumnNames();
  std::vector<Column> chunk;
  for (const Request& request : reading.requests) {
    const auto pieces =
        table.column(static_cast<int>(FindColumn(request.column, names, reading.file)));
    const auto array = Unwrap(arrow::Concatenate(pieces->chunks()), reading.file);
    chunk.push_back(ArrowConverter(request, reading).Convert(*array));
  }
  reading.sink(std::move(chunk), 0);
}

}  // namespace reprise
