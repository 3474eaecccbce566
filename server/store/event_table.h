#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "reprise/v1/run.pb.h"
#include "server/db/connection.h"

// A run's journal is its points and events in the order in which they were stored, numbered from 1.
// It only grows, so one number is a cursor that stays good for ever.

namespace reprise {

int64_t JournalLength(Connection& db, int64_t run_id);
// Makes room for this many entries, and returns the position of the first.
int64_t ExtendJournal(Connection& db, int64_t run_id, int64_t count);

// Gives the event its position and time.
void AppendEvent(Connection& db, int64_t run_id, v1::Event event);
// Takes any bytes, and stores them printable and of bounded length.
void AppendLog(Connection& db, int64_t run_id, std::string_view line);

// The position of the first event after this one.
std::optional<int64_t> NextEventPosition(Connection& db, int64_t run_id, int64_t after);
// The events after a position: at most `limit`, and no more than fit a message. With `adjacent`,
// only those that follow it with no point between.
std::vector<v1::Event> EventsAfter(Connection& db, int64_t run_id, int64_t after, int64_t limit,
                                   bool adjacent = false);

}  // namespace reprise
