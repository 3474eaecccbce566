#include "core/data/table.h"

#include <xxhash.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/data/column_stack.h"
#include "core/data/images/files.h"
#include "core/data/read/readers.h"
#include "core/spec/files.h"

namespace reprise {
namespace {

using Reader = void (*)(const Reading&);

Reader ReaderFor(v1::DataSpec::Format format) {
  switch (format) {
    case v1::DataSpec::FORMAT_JSONL:
      return ReadJsonLines;
    case v1::DataSpec::FORMAT_IDX:
      return ReadIdx;
    case v1::DataSpec::FORMAT_TREES:
      return ReadTrees;
    case v1::DataSpec::FORMAT_LINES:
      return ReadLines;
    case v1::DataSpec::FORMAT_PARQUET:
      return ReadParquet;
    case v1::DataSpec::FORMAT_NPY:
      return ReadNpy;
    case v1::DataSpec::FORMAT_SAFETENSORS:
      return ReadSafetensors;
    case v1::DataSpec::FORMAT_IMAGES:
      return ReadImageFolder;
    default:
      return ReadCsv;
  }
}

class TableBuilder {
 public:
  TableBuilder(const v1::DataSpec& data, const std::vector<Field>& fields, const Notes& notes,
               int64_t most_rows)
      : data_(data),
        fields_(fields),
        notes_(notes),
        most_rows_(most_rows),
        stacks_(fields.size()) {}

  // Adds what `read` yields as one part. `position` counts the files of a split from 1.
  void AddPart(const std::string& source, Split split, int64_t position, bool divisible,
               const std::function<void(const Reading&)>& read) {
    const auto has = [&](const Field& field) { return field.file == 0 || field.file == position; };
    std::vector<Request> requests;
    for (const Field& field : fields_) {
      if (!has(field)) continue;
      for (const std::string& column : field.columns) {
        requests.push_back({column, field.type, field.image != nullptr});
      }
    }
    const int64_t begin = rows_;
    int64_t unread = 0;
    const auto sink = [&](std::vector<Column> chunk, int64_t rows_to_come) {
      const int64_t rows = chunk.front().rows;
      unread = rows_to_come;
      rows_to_come = std::clamp<int64_t>(most_rows_ - (rows_ - begin) - rows, 0, rows_to_come);
      CheckRoom(chunk, rows_to_come, source);
      std::span<Column> rest = chunk;
      for (size_t i = 0; i < fields_.size(); ++i) {
        const size_t taken = has(fields_[i]) ? fields_[i].columns.size() : 0;
        if (fields_[i].image != nullptr && !rest[0].codes.empty()) {
          rest[0] = LoadImages(rest[0], *fields_[i].image, source, rows_ - begin, rows_to_come);
          images_hash_ =
              XXH3_64bits_withSeed(rest[0].pixels.data(), rest[0].pixels.size(), images_hash_);
        }
        stacks_[i].Append(fields_[i], rest.first(taken), rows, rows_to_come, source);
        rest = rest.subspan(taken);
      }
      rows_ += rows;
    };
    read({data_, source, requests, sink, notes_, most_rows_});
    rows_unread_ += unread;
    if (rows_ == begin) throw Invalid("{} has no examples", source);
    parts_.push_back({source, split, begin, rows_, divisible});
  }

  Table Finish() {
    Table table{
        .parts = std::move(parts_), .rows_unread = rows_unread_, .images_hash = images_hash_};
    for (size_t i = 0; i < fields_.size(); ++i) {
      table.columns.push_back(stacks_[i].Finish(fields_[i]));
    }
    return table;
  }

 private:
  // From the first rows on, so that a table too large is refused before it is loaded.
  void CheckRoom(std::span<const Column> chunk, int64_t rows_to_come, const std::string& source) {
    constexpr double kSplitBytesPerRow = 24;
    const auto rows = static_cast<double>(chunk.front().rows);
    double bytes = rows * kSplitBytesPerRow;
    for (const Column& column : chunk) {
      bytes += static_cast<double>(4 * (column.numbers.size() + column.codes.size()) +
                                   8 * column.offsets.size() + column.pixels.size());
    }
    bytes_ += bytes;
    CheckFitsInMemory(bytes_ + bytes / std::max(1.0, rows) * static_cast<double>(rows_to_come),
                      source);
  }

  const v1::DataSpec& data_;
  const std::vector<Field>& fields_;
  const Notes& notes_;
  int64_t most_rows_;
  std::vector<ColumnStack> stacks_;
  std::vector<Part> parts_;
  int64_t rows_ = 0;
  int64_t rows_unread_ = 0;
  double bytes_ = 0;
  uint64_t images_hash_ = 0;
};

// Running text is split into contiguous stretches before windows are cut, so that no held-out
// character is ever trained on.
void AddRunningText(const v1::DataSpec& data, const std::string& file, Split role,
                    TableBuilder& builder) {
  const Column text = ReadCharacters(data, file);
  int64_t begin = 0;
  for (const Split split : kSplits) {
    const auto size = [&](Split held) {
      return static_cast<int64_t>(HeldOutShare(data, held) * static_cast<double>(text.rows));
    };
    int64_t length = split == role ? text.rows : 0;
    if (role == Split::kTrain) {
      length = split == role ? length - size(Split::kValidation) - size(Split::kTest) : size(split);
    }
    if (length == 0 && split != role) continue;
    builder.AddPart(file, split, 1, /*divisible=*/false,
                    [&](const Reading& reading) { CutWindows(text, begin, length, reading); });
    begin += length;
  }
}

}  // namespace

double HeldOutShare(const v1::DataSpec& data, Split split) {
  if (split == Split::kValidation)
    return data.validation().empty() ? data.validation_fraction() : 0;
  return split == Split::kTest && data.test().empty() ? data.test_fraction() : 0;
}

std::string Table::Locate(int64_t row) const {
  const Part& part = *std::ranges::upper_bound(parts, row, {}, &Part::end);
  return fmt::format("{}, row {}", part.source, row - part.begin + 1);
}

std::vector<std::string> ListColumns(const v1::DataSpec& data, const std::string& file,
                                     const std::string& known) {
  std::vector<std::string> names;
  const std::array requests{Request{known, CellType::kText}};
  ReaderFor(FormatOf(data, file))(
      {.data = data,
       .file = file,
       .requests = requests,
       .notes = [](std::string_view) {},
       .take_names = [&](auto found) { names.assign(found.begin(), found.end()); }});
  return names;
}

Table ReadTable(const v1::DataSpec& data, const std::vector<Field>& fields, const Notes& notes,
                int64_t most_rows) {
  TableBuilder builder(data, fields, notes, most_rows);
  const std::array lists{&data.train(), &data.validation(), &data.test()};
  for (const Split split : kSplits) {
    if (data.has_generator() && (split == Split::kTrain || HeldOutShare(data, split) > 0)) {
      builder.AddPart("the generator", split, 1, /*divisible=*/false,
                      [&](const Reading& reading) { GenerateExamples(split, reading); });
    }
    int64_t position = 0;
    for (const std::string& file : *lists[static_cast<int>(split)]) {
      if (IsRunningText(data)) {
        AddRunningText(data, file, split, builder);
      } else {
        builder.AddPart(file, split, ++position, split == Split::kTrain,
                        ReaderFor(FormatOf(data, file)));
      }
    }
  }
  return builder.Finish();
}

}  // namespace reprise
