// NumPy and safetensors files: an array is a column, and its first dimension is the rows.

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <deque>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/data/read/column_names.h"
#include "core/data/read/input.h"
#include "core/data/read/npy.h"
#include "core/data/read/readers.h"
#include "core/spec/files.h"

namespace reprise {
namespace {

// A column within an array: `count` values from `first` on, in each of its rows.
struct ArrayColumn {
  const TensorView* array;
  std::vector<int64_t> shape;  // Of one row.
  int64_t first = 0;
};

struct Bfloat16 {
  uint16_t bits;
  explicit operator double() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

template <class Stored>
double ValueAt(std::string_view values, int64_t index) {
  Stored value;
  std::memcpy(&value, &values[index * sizeof value], sizeof value);
  return static_cast<double>(value);
}

auto ValueReader(const TensorView& array) {
  static const std::map<std::string, double (*)(std::string_view, int64_t)> kReaders{
      {"BOOL", ValueAt<uint8_t>}, {"U8", ValueAt<uint8_t>},    {"I8", ValueAt<int8_t>},
      {"U16", ValueAt<uint16_t>}, {"I16", ValueAt<int16_t>},   {"U32", ValueAt<uint32_t>},
      {"I32", ValueAt<int32_t>},  {"U64", ValueAt<uint64_t>},  {"I64", ValueAt<int64_t>},
      {"F16", ValueAt<_Float16>}, {"BF16", ValueAt<Bfloat16>}, {"F32", ValueAt<float>},
      {"F64", ValueAt<double>}};
  return kReaders.at(array.dtype);
}

Column AsImages(const ArrayColumn& source, int64_t rows) {
  Column images{.rows = rows, .shape = source.shape};
  if (images.shape.size() == 2) images.shape.push_back(1);
  const std::string_view bytes = source.array->bytes.substr(0, rows * images.width());
  images.pixels.assign(bytes.begin(), bytes.end());
  return images;
}

// A row of one dimension is a vector of numbers, or a word at each step; of two, a vector at each
// step. More dimensions make one long vector.
Column AsValues(const ArrayColumn& source, int64_t rows, const Request& request,
                const Reading& reading) {
  const bool words = request.type == CellType::kText;
  const int64_t count = Column{.shape = source.shape}.width();
  const bool list = source.shape.size() == 2 || (words && count > 1);
  Column column =
      list ? ListColumn(source.shape.size() == 2 ? source.shape[1] : 1) : Column{.shape = {count}};
  CheckFitsInMemory(static_cast<double>(rows * count) * 4, reading.file);
  if (!words) column.numbers.reserve(rows * count);
  const auto read = ValueReader(*source.array);
  const int64_t stride = Column{.shape = source.array->shape}.width() / source.array->shape[0];
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t i = 0; i < count; ++i) {
      const double value = read(source.array->bytes, row * stride + source.first + i);
      if (words) {
        column.codes.push_back(std::isnan(value) ? kMissing
                                                 : column.dictionary.Add(fmt::to_string(value)));
      } else if (std::isinf(column.numbers.emplace_back(static_cast<float>(value)))) {
        throw Invalid("{}, row {}, column {}: {} is not a number that a float holds", reading.file,
                      row + 1, Quoted(request.column), value);
      }
    }
    if (list) column.EndList();
  }
  column.rows = rows;
  return column;
}

void DeliverArrays(std::span<const std::string> names, std::span<const ArrayColumn> columns,
                   const Reading& reading) {
  if (reading.take_names) return reading.take_names(names);
  std::vector<Column> chunk;
  int64_t all = 0;
  for (const int position : FindColumns(reading.requests, names, reading.file)) {
    const Request& request = reading.requests[chunk.size()];
    const ArrayColumn& source = columns[position];
    const TensorView& array = *source.array;
    if (array.shape.empty() || array.bytes.empty() || (all > 0 && array.shape[0] != all)) {
      throw Invalid("{}: {} has the shape {}, but each array needs {} rows with values",
                    reading.file, Quoted(request.column), array.shape,
                    all > 0 ? std::to_string(all) : "some");
    }
    all = array.shape[0];
    const int64_t rows = std::min(all, reading.most_rows);
    const size_t rank = source.shape.size();
    const bool images = array.dtype == "U8" && (rank == 2 || (rank == 3 && source.shape[2] <= 4));
    chunk.push_back(request.image && images ? AsImages(source, rows)
                                            : AsValues(source, rows, request, reading));
  }
  reading.sink(std::move(chunk), std::max<int64_t>(0, all - reading.most_rows));
}

void DeliverNamedArrays(std::span<const TensorView> arrays, const Reading& reading) {
  std::vector<std::string> names;
  std::vector<ArrayColumn> columns;
  for (const TensorView& array : arrays) {
    names.push_back(array.name);
    columns.push_back(
        {&array, {array.shape.begin() + (array.shape.empty() ? 0 : 1), array.shape.end()}});
  }
  DeliverArrays(names, columns, reading);
}

// One array of two dimensions is a table with no header.
void DeliverMatrix(const TensorView& matrix, const Reading& reading) {
  constexpr int64_t kMostColumns = 100'000;
  if (matrix.shape.size() != 2 || matrix.shape[1] > kMostColumns) {
    throw Invalid(
        "{} has the shape {}, but a single array must be rows of at most {} columns. Name a folder "
        "with an array for each column instead, such as x.npy and y.npy",
        reading.file, matrix.shape, kMostColumns);
  }
  const std::vector<std::string> names = NamesWithoutHeader(reading.data, matrix.shape[1]);
  if (std::ssize(names) != matrix.shape[1]) {
    throw Invalid("{} has {} columns, but data.columns names {}", reading.file, matrix.shape[1],
                  names.size());
  }
  std::vector<ArrayColumn> columns(names.size(), {&matrix});
  for (int64_t i = 0; i < matrix.shape[1]; ++i) columns[i].first = i;
  DeliverArrays(names, columns, reading);
}

}  // namespace

void ReadNpy(const Reading& reading) {
  std::deque<std::string> files;
  std::vector<TensorView> arrays;
  for (const std::filesystem::path& file : NpyFiles(reading.file)) {
    arrays.push_back(ParseNpy(files.emplace_back(InputFile(file).ReadAll()), file));
    arrays.back().name = WithoutGzip(file).stem();
  }
  if (std::filesystem::is_directory(reading.file)) return DeliverNamedArrays(arrays, reading);
  DeliverMatrix(arrays[0], reading);
}

void ReadSafetensors(const Reading& reading) {
  const std::string bytes = InputFile(reading.file).ReadAll();
  Safetensors file;
  try {
    file = ParseSafetensors(bytes);
  } catch (const Error& error) {
    throw Invalid("{}: {}", reading.file, error.what());
  }
  DeliverNamedArrays(file.tensors, reading);
}

}  // namespace reprise
