#pragma once

#include <span>
#include <string>

#include "core/data/table.h"

namespace reprise {

// Builds a Field's Column from the chunks that readers yield: columns side by side, chunks and
// files one below another.
class ColumnStack {
 public:
  // Takes one chunk for each of the field's columns, or none where the file lacks the field.
  // `rows_to_come` is the reader's estimate of what follows.
  void Append(const Field& field, std::span<Column> chunks, int64_t rows, int64_t rows_to_come,
              const std::string& source);
  Column Finish(const Field& field);

 private:
  void AppendMissing(CellType type);

  Column column_;
  // Rows without values, held back until a value shows whether the column has lists.
  int64_t missing_rows_ = 0;
};

}  // namespace reprise
