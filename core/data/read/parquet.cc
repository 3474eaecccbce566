#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/exception.h>

#include <set>

#include "core/base/file.h"
#include "core/data/read/arrow_status.h"
#include "core/data/read/arrow_table.h"
#include "core/data/read/column_names.h"
#include "core/data/read/input.h"
#include "core/spec/files.h"

namespace reprise {
namespace {

// Parquet is read from its end, so a gzipped file is first inflated whole.
std::shared_ptr<arrow::io::RandomAccessFile> OpenSeekable(const std::string& file) {
  CheckReadable(file);
  if (WithoutGzip(file) == file) return Unwrap(arrow::io::ReadableFile::Open(file), file);
  return std::make_shared<arrow::io::BufferReader>(
      arrow::Buffer::FromString(InputFile(file).ReadAll()));
}

void AddLeaves(const parquet::arrow::SchemaField& field, std::set<int>& leaves) {
  if (field.is_leaf()) leaves.insert(field.column_index);
  for (const auto& child : field.children) AddLeaves(child, leaves);
}

}  // namespace

void ReadParquet(const Reading& reading) try {
  const auto reader =
      Unwrap(parquet::arrow::OpenFile(OpenSeekable(reading.file), arrow::default_memory_pool()),
             reading.file);
  const auto& fields = reader->manifest().schema_fields;
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const auto& field : fields) {
    if (!reading.take_names || IsConvertible(*field.field->type()))
      names.push_back(field.field->name());
  }
  if (reading.take_names) return reading.take_names(names);

  std::set<int> leaves;
  for (const int position : FindColumns(reading.requests, names, reading.file)) {
    AddLeaves(fields[position], leaves);
  }
  const int64_t all = reader->parquet_reader()->metadata()->num_rows();
  int64_t rows = 0;
  // A group at a time, since Arrow reads ahead all that it is asked for.
  for (int group = 0; group < reader->num_row_groups(); ++group) {
    const auto batches =
        Unwrap(reader->GetRecordBatchReader({group}, {leaves.begin(), leaves.end()}), reading.file);
    while (const auto batch = Unwrap(batches->Next(), reading.file)) {
      Unwrap(batch->ValidateFull(), reading.file);
      std::vector<Column> chunk = ConvertArrowBatch(*batch, rows, reading);
      rows += batch->num_rows();
      reading.sink(std::move(chunk), std::max<int64_t>(0, all - rows));
      if (rows >= reading.most_rows) return;
    }
  }
} catch (const parquet::ParquetException& error) {
  throw Invalid("cannot read {}: {}", reading.file, error.what());
}

}  // namespace reprise
