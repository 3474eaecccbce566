#pragma once

#include <arrow/type_fwd.h>

#include "core/data/read/readers.h"

namespace reprise {

// Hands over the requested columns of a table that Arrow has typed: numbers, text, lists of
// either, and lists of lists of numbers.
void DeliverArrowTable(const arrow::Table& table, const Reading& reading);

}  // namespace reprise
