#include "server/store/event_table.h"

#include "common/os/clock.h"
#include "common/rpc/protocol.h"
#include "common/text/printable.h"

namespace reprise {

int64_t JournalLength(Connection& db, int64_t run_id) {
  return db.Integer("SELECT position FROM runs WHERE id = ?", run_id).value_or(0);
}

int64_t ExtendJournal(Connection& db, int64_t run_id, int64_t count) {
  const int64_t length = JournalLength(db, run_id);
  db.Execute("UPDATE runs SET position = ? WHERE id = ?", length + count, run_id);
  db.Touch(run_id);
  return length + 1;
}

void AppendEvent(Connection& db, int64_t run_id, v1::Event event) {
  event.set_position(ExtendJournal(db, run_id, 1));
  event.set_time_ms(NowMs());
  db.Execute("INSERT INTO events VALUES (?, ?, ?)", run_id, event.position(),
             Bytes{event.SerializeAsString()});
}

void AppendLog(Connection& db, int64_t run_id, std::string_view line) {
  constexpr size_t kLongestLine = 64 << 10;
  v1::Event event;
  event.set_log(Shortened(PrintableLines(line), kLongestLine));
  AppendEvent(db, run_id, std::move(event));
}

std::optional<int64_t> NextEventPosition(Connection& db, int64_t run_id, int64_t after) {
  return db.Integer(
      "SELECT position FROM events WHERE run_id = ? AND position > ? ORDER BY position LIMIT 1",
      run_id, after);
}

std::vector<v1::Event> EventsAfter(Connection& db, int64_t run_id, int64_t after, int64_t limit,
                                   bool adjacent) {
  std::vector<v1::Event> events;
  size_t bytes = 0;
  Rows rows = db.Query(
      "SELECT position, record FROM events WHERE run_id = ? AND position > ?"
      " ORDER BY position LIMIT ?",
      run_id, after, limit);
  while (rows.Next()) {
    if (adjacent && rows.Integer(0) != after + std::ssize(events) + 1) break;
    bytes += rows.View(1).size();
    if (bytes > kPayloadBytes && !events.empty()) break;
    events.push_back(rows.Record<v1::Event>(1));
  }
  return events;
}

}  // namespace reprise
