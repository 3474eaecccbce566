#pragma once

#include <arrow/type_fwd.h>

#include "core/data/read/readers.h"

namespace reprise {

// False for structures, maps and raw bytes, and for lists of them.
bool IsConvertible(const arrow::DataType& type);

// The requested columns of rows that Arrow has typed: numbers, text, dates, lists of any, and lists
// of lists of numbers. `first_row` is their place in the file, for messages.
std::vector<Column> ConvertArrowBatch(const arrow::RecordBatch& batch, int64_t first_row,
                                      const Reading& reading);

}  // namespace reprise
