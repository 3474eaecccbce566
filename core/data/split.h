#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/data/table.h"

namespace reprise {

// The table's rows that belong to each Split, in the table's order.
using SplitRows = std::array<std::vector<int64_t>, kSplits.size()>;

// Draws held-out rows from each training file, at random by `split_seed` and the row's place in
// its file alone. With `classes`, each class gives its share and keeps at least one training row.
SplitRows SplitTable(const v1::DataSpec& data, const Table& table, const Column* classes);

}  // namespace reprise
