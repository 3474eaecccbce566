#include "core/data/infer/survey.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/read/column_names.h"
#include "core/spec/files.h"

namespace reprise {
namespace {

// The first file's columns. Only a file with no header has a `column3` that it does not name.
std::vector<std::string> FindNames(v1::DataSpec& data, const std::string& target) {
  const std::string& file = data.train(0);
  std::vector<std::string> names = ListColumns(data, file, target);
  const bool may_lack_header = FormatOf(data, file) == v1::DataSpec::FORMAT_CSV &&
                               !data.has_header() && data.columns().empty() &&
                               std::ranges::count(names, target) == 0;
  if (may_lack_header && RE2::FullMatch(target, R"(column\d+)")) {
    data.set_header(false);
    names = ListColumns(data, file, target);
  } else if (may_lack_header && std::ranges::any_of(names, [](const std::string& name) {
               return ParseNumber(name).has_value();
             })) {
    throw Invalid(
        "{} has no column {}, and its first row looks like values. Name the target by its place, "
        "from column1 to column{}, or name every column with data.columns=[…]",
        file, Quoted(target), names.size());
  }
  // Throws if it is absent.
  FindColumns(std::array{Request{target, CellType::kText}}, names, file);
  return names;
}

}  // namespace

Survey SurveyData(v1::DataSpec data, const std::string& target) {
  if (data.train().empty() || IsRunningText(data) || data.format() == v1::DataSpec::FORMAT_TREES) {
    throw Invalid(
        "a spec is inferred only from tables, arrays and images; see examples/ for others");
  }
  std::vector<std::string> names = FindNames(data, target);
  // A column with no name is a table's index, or comes of a delimiter at the end of each line.
  std::erase(names, "");
  std::erase(names, target);
  // With more, the spec that names them all would be refused for its size.
  constexpr size_t kMostInferredColumns = 30'000;
  if (names.size() > kMostInferredColumns) {
    throw Invalid(
        "{} has {} columns, and a spec is inferred for at most {} columns. Save them as one array "
        "instead, in a folder with x.npy and y.npy",
        data.train(0), names.size(), kMostInferredColumns);
  }

  const v1::DataSpec::Format format = FormatOf(data, data.train(0));
  const bool arrays = format == v1::DataSpec::FORMAT_NPY || format == v1::DataSpec::FORMAT_IDX ||
                      format == v1::DataSpec::FORMAT_SAFETENSORS;
  std::vector<Field> fields{{{target}, CellType::kText}};
  for (const std::string& name : names) {
    fields.push_back({{name},
                      arrays ? CellType::kNumber : CellType::kText,
                      0,
                      arrays ? &v1::ImageInput::default_instance() : nullptr});
  }
  v1::DataSpec training = data;
  training.clear_validation();
  training.clear_test();
  constexpr int64_t kSampledCells = 2'000'000;
  const Table table = ReadTable(
      training, fields, [](std::string_view) {},
      std::clamp<int64_t>(kSampledCells / std::ssize(fields), 1000, 200'000));

  Survey survey{.data = data,
                .sampled_rows = table.columns[0].rows,
                .rows = table.columns[0].rows + table.rows_unread,
                .target = ProfileColumn(target, table.columns[0], data, {.is_target = true})};
  for (size_t i = 0; i < names.size(); ++i) {
    survey.columns.push_back(ProfileColumn(names[i], table.columns[i + 1], data,
                                           {.has_unread_rows = table.rows_unread > 0}));
  }
  return survey;
}

}  // namespace reprise
