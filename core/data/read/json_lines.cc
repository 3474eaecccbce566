#include <arrow/io/memory.h>
#include <arrow/json/reader.h>
#include <arrow/table.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/data/read/arrow_status.h"
#include "core/data/read/arrow_table.h"
#include "core/data/read/column_names.h"
#include "core/data/read/input.h"

namespace reprise {
namespace {

// Nested values are read by recursion.
constexpr int kMaxJsonDepth = 32;
constexpr int64_t kLinesForNames = 1000;

// No object where the line is not JSON. Python writes numbers that JSON lacks, and Arrow reads
// them.
nlohmann::json ParseLine(std::string line) {
  static const RE2 kNotFinite(R"(([:,[]\s*)(?:NaN|-?Infinity))");
  RE2::GlobalReplace(&line, kNotFinite, "\\1null");
  return nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
}

// The type that a value shows, or null while it shows none, as `[null]` does.
std::shared_ptr<arrow::DataType> TypeShownBy(const nlohmann::json& value) {
  if (value.is_number()) return arrow::float64();
  if (value.is_boolean()) return arrow::boolean();
  if (!value.is_array()) return value.is_null() ? nullptr : arrow::utf8();
  for (const nlohmann::json& item : value) {
    if (const auto type = TypeShownBy(item)) return arrow::list(type);
  }
  return nullptr;
}

// Finds the requested columns' types from the first lines that show them. Left to infer them,
// Arrow would read dates out of text, and miscount a list that opens with null.
class SchemaFinder {
 public:
  explicit SchemaFinder(const Reading& reading) : reading_(reading) {}

  void Inspect(std::string_view line, int64_t number) {
    const auto known = [&](const Request& request) {
      const auto entry = columns_.find(request.column);
      return entry != columns_.end() && entry->second.type != nullptr;
    };
    const bool listing = reading_.take_names && number <= kLinesForNames;
    if (!listing && !columns_.empty() && std::ranges::all_of(reading_.requests, known)) return;
    const nlohmann::json row = ParseLine(std::string(line));
    if (!row.is_object()) {
      throw Invalid("{}, line {}: {} is not one JSON object{}", reading_.file, number, Quoted(line),
                    line.starts_with('[') ? "; write an object a line, as `jq -c '.[]'` does" : "");
    }
    for (const auto& [name, value] : row.items()) {
      Shown& shown = columns_[name];
      if (shown.type == nullptr) shown.type = TypeShownBy(value);
      shown.list |= value.is_array();
      shown.object |=
          value.is_object() || (value.is_array() && !value.empty() && value[0].is_object());
    }
  }

  // The columns that can be read.
  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    for (const auto& [name, shown] : columns_) {
      if (!shown.object) names.push_back(name);
    }
    return names;
  }

  std::shared_ptr<arrow::Schema> Schema() const {
    std::vector<std::string> names;
    names.reserve(columns_.size());
    for (const auto& [name, shown] : columns_) names.push_back(name);
    const std::vector<int> positions = FindColumns(reading_.requests, names, reading_.file);
    arrow::FieldVector fields;
    for (const int position : std::set(positions.begin(), positions.end())) {
      const Shown& shown = columns_.at(names[position]);
      const auto empty = shown.list ? arrow::list(arrow::float64()) : arrow::null();
      fields.push_back(arrow::field(names[position], shown.type != nullptr ? shown.type : empty));
    }
    return arrow::schema(fields);
  }

 private:
  struct Shown {
    std::shared_ptr<arrow::DataType> type;
    bool list = false;
    bool object = false;
  };

  const Reading& reading_;
  std::map<std::string, Shown> columns_;
};

}  // namespace

void ReadJsonLines(const Reading& reading) {
  std::string text;
  std::vector<int64_t> line_of_row;
  int64_t rows_unread = 0;
  SchemaFinder finder(reading);
  const auto take = [&](std::string_view line, int64_t number) {
    if (std::ssize(line_of_row) == reading.most_rows) {
      ++rows_unread;
      return;
    }
    if (JsonDepth(line) > kMaxJsonDepth) {
      throw Invalid("{}, line {}: values nest at most {} deep", reading.file, number,
                    kMaxJsonDepth);
    }
    finder.Inspect(line, number);
    text.append(line).push_back('\n');
    line_of_row.push_back(number);
  };
  ForEachLine(reading.file, reading.data.encoding(), Lines::kKept, take);
  if (text.empty()) throw Invalid("{} has no examples", reading.file);
  if (reading.take_names) return reading.take_names(finder.Names());

  // In one block, so that Arrow's row numbers count from the top of the file.
  arrow::json::ReadOptions options;
  options.block_size = static_cast<int32_t>(std::min<size_t>(text.size(), size_t{1} << 30));
  const bool one_block = std::ssize(text) == options.block_size;
  arrow::json::ParseOptions parsing;
  parsing.explicit_schema = finder.Schema();
  parsing.unexpected_field_behavior = arrow::json::UnexpectedFieldBehavior::Ignore;
  const auto input =
      std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(text)));
  auto table =
      Unwrap(arrow::json::TableReader::Make(arrow::default_memory_pool(), input, options, parsing),
             reading.file)
          ->Read();
  std::string cause;
  size_t row = 0;
  if (one_block && RE2::FullMatch(table.status().message(), R"((.*) in row (\d+))", &cause, &row) &&
      row < line_of_row.size()) {
    throw Invalid("{}, line {}: {}", reading.file, line_of_row[row], cause);
  }
  const auto batch =
      Unwrap(Unwrap(std::move(table), reading.file)->CombineChunksToBatch(), reading.file);
  reading.sink(ConvertArrowBatch(*batch, 0, reading), rows_unread);
}

}  // namespace reprise
