#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/os/token.h"
#include "server/launch/work.h"
#include "server/store/attempt_table.h"
#include "server/store/store.h"

namespace reprise {

// Attempts in a row that crash or run out of time, without progress, before the run is given up.
constexpr int64_t kMostFailures = 5;

// Whether a snapshot at this step is the one at which a trial pauses next.
bool IsAtRung(const v1::Run& run, int64_t snapshot_step);

// Makes a queued run `running`, and returns its new attempt's token; nothing where it has left the
// queue.
std::optional<std::string> BeginAttempt(Store& store, int64_t run_id,
                                        std::string token = NewToken());

// Why a run whose turn has come still waits, or why it never will start. Neither touches a run that
// has left the queue.
void NoteWait(Store& store, int64_t run_id, const std::string& reason);
void FailQueued(Store& store, int64_t run_id, const std::string& reason);

// Throws kUnauthenticated for the token of an attempt that has ended, or never was.
AttemptId RequireLiveAttempt(Connection& db, const std::string& token);

// Decides where the attempt starts, and gathers what its worker needs. Where the run cannot start,
// fails it and throws.
Work PrepareAttempt(Store& store, const std::string& token,
                    const worker::v1::FetchWorkRequest& worker);

struct AttemptEnd {
  enum Kind : std::uint8_t {
    kFinished,
    kFailed,       // A retry would not mend it.
    kNoRoom,       // The run stops until someone resumes it.
    kInterrupted,  // Through no fault of the job: it is queued again, unless it was being stopped.
    kCrashed,      // The same, but only so many times.
    kOutOfTime,    // As a crash, but after too many the run only stops.
  };
  Kind kind = kInterrupted;
  std::string message;
};

// Revokes the token and moves the run on, durably. Does nothing where the attempt has ended.
void EndAttempt(Store& store, const std::string& token, const AttemptEnd& end);

}  // namespace reprise
