#pragma once

#include <cstdint>
#include <vector>

#include "server/query/column.h"

// One run's values in some columns.

namespace reprise {

v1::Cell ToCell(const Value& value);
Value FromCell(const v1::Cell& cell);
Value ReadValue(Connection& db, int64_t run_id, const KeyColumn& column);
v1::Row ReadRow(Connection& db, int64_t run_id, const std::vector<KeyColumn>& columns);

}  // namespace reprise
