#include "core/data/read/arrow_table.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>

#include <cmath>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/data/read/arrow_status.h"
#include "core/data/read/cells.h"
#include "core/data/read/column_names.h"

namespace reprise {
namespace {

// One list: some of an array's values.
struct ArrowList {
  const arrow::Array* values = nullptr;
  int64_t first = 0;
  int64_t length = 0;
};

// Has no `values` where the array does not hold lists.
ArrowList ListAt(const arrow::Array& array, int64_t i) {
  const auto of = [&](const auto& lists) -> ArrowList {
    return {lists.values().get(), lists.value_offset(i),
            lists.IsValid(i) ? lists.value_length(i) : 0};
  };
  switch (array.type_id()) {
    case arrow::Type::LIST:
      return of(static_cast<const arrow::ListArray&>(array));
    case arrow::Type::LARGE_LIST:
      return of(static_cast<const arrow::LargeListArray&>(array));
    case arrow::Type::FIXED_SIZE_LIST:
      return of(static_cast<const arrow::FixedSizeListArray&>(array));
    default:
      return {};
  }
}

// Converts one Arrow array to a Column.
class ArrowConverter {
 public:
  ArrowConverter(const Request& request, const Reading& reading, int64_t first_row)
      : request_(request),
        reading_(reading),
        first_row_(first_row),
        cells_(reading.data, reading.data.decimal() == ",") {}

  Column Convert(const arrow::Array& array) {
    if (array.type_id() == arrow::Type::NA || array.length() == 0) return {.rows = array.length()};
    const arrow::Array* steps = ListAt(array, 0).values;
    column_ = steps != nullptr ? ListColumn(InnerWidth(*steps)) : ScalarColumn();
    if (steps != nullptr) {
      // A null step takes a few bits in the file, and the whole width here.
      CheckFitsInMemory(static_cast<double>(steps->length()) *
                            static_cast<double>(column_.width()) * sizeof(float),
                        reading_.file);
    }
    for (int64_t row = 0; row < array.length(); ++row) {
      if (steps == nullptr) {
        AddValue(array, row);
        ++column_.rows;
        continue;
      }
      const ArrowList list = ListAt(array, row);
      for (int64_t i = 0; i < list.length; ++i) AddStep(*steps, list.first + i);
      column_.EndList();
    }
    return std::move(column_);
  }

 private:
  static int64_t InnerWidth(const arrow::Array& steps) {
    for (int64_t i = 0; i < steps.length(); ++i) {
      const ArrowList list = ListAt(steps, i);
      if (list.values == nullptr) break;
      if (list.length > 0) return list.length;
    }
    return 1;
  }

  Error Fault(std::string_view cause) const {
    return Invalid("{}, row {}, column {}: {}", reading_.file, first_row_ + column_.rows + 1,
                   Quoted(request_.column), cause);
  }

  void AddStep(const arrow::Array& steps, int64_t step) {
    const ArrowList list = ListAt(steps, step);
    if (list.values == nullptr) return AddValue(steps, step);
    if (steps.IsValid(step) && list.length != column_.width()) {
      throw Fault(
          fmt::format("a step has {} values, but the first has {}", list.length, column_.width()));
    }
    for (int64_t i = 0; i < column_.width(); ++i) {
      if (steps.IsValid(step)) {
        AddValue(*list.values, list.first + i);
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
      case arrow::Type::LARGE_STRING:
        return AddText(static_cast<const arrow::LargeStringArray&>(array).GetView(i));
      case arrow::Type::FLOAT:
        return AddNumber(static_cast<const arrow::FloatArray&>(array).Value(i));
      case arrow::Type::INT32:
        return AddNumber(static_cast<const arrow::Int32Array&>(array).Value(i));
      case arrow::Type::DICTIONARY: {
        const auto& codes = static_cast<const arrow::DictionaryArray&>(array);
        return AddValue(*codes.dictionary(), codes.GetValueIndex(i));
      }
      default:
        if (arrow::is_nested(array.type_id()) || !IsConvertible(*array.type())) {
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
  int64_t first_row_;
  CellReader cells_;
  Column column_;
};

}  // namespace

bool IsConvertible(const arrow::DataType& type) {
  const arrow::Type::type id = type.id();
  if (arrow::is_list(id)) return IsConvertible(*type.field(0)->type());
  return !arrow::is_nested(id) && !arrow::is_binary(id) && id != arrow::Type::BINARY_VIEW &&
         id != arrow::Type::FIXED_SIZE_BINARY;
}

std::vector<Column> ConvertArrowBatch(const arrow::RecordBatch& batch, int64_t first_row,
                                      const Reading& reading) {
  const std::vector<std::string> names = batch.schema()->field_names();
  std::vector<Column> chunk;
  for (const int position : FindColumns(reading.requests, names, reading.file)) {
    const Request& request = reading.requests[chunk.size()];
    chunk.push_back(ArrowConverter(request, reading, first_row).Convert(*batch.column(position)));
  }
  return chunk;
}

}  // namespace reprise
