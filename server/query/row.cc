#include "server/query/row.h"

#include "common/text/printable.h"

namespace reprise {

v1::Cell ToCell(const Value& value) {
  v1::Cell cell;
  if (const auto* number = std::get_if<double>(&value)) cell.set_number(*number);
  if (const auto* text = std::get_if<std::string>(&value)) cell.set_text(*text);
  return cell;
}

Value FromCell(const v1::Cell& cell) {
  if (cell.has_number()) return cell.number();
  return cell.has_text() ? Value(cell.text()) : Value();
}

Value ReadValue(Connection& db, int64_t run_id, const KeyColumn& column) {
  Rows found =
      db.Query("SELECT value FROM (" + column.values + ") WHERE id = ?2", column.argument, run_id);
  return found.Next() ? found.Any(0) : Value();
}

v1::Row ReadRow(Connection& db, int64_t run_id, const std::vector<KeyColumn>& columns) {
  constexpr size_t kLongestCell = 8 << 10;  // So that the widest row fits a message.
  v1::Row row;
  row.set_id(run_id);
  for (const KeyColumn& column : columns) {
    v1::Cell& cell = *row.add_cells() = ToCell(ReadValue(db, run_id, column));
    if (cell.text().size() > kLongestCell) cell.set_text(Shortened(cell.text(), kLongestCell));
  }
  return row;
}

}  // namespace reprise
