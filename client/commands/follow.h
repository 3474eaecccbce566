#pragma once

#include <cstdint>
#include <cstdio>

#include "client/api/client.h"

namespace reprise {

// Watches a run until it is at rest. Ctrl-C ends the program, saying that the run goes on and how
// to stop it. Returns the exit status, which is 1 only for a run that failed.
int Follow(Client& client, int64_t run_id, v1::WatchRunRequest request,
           Client::Sink<v1::WatchRunResponse> show);

// The same, with the view for people.
int FollowProgress(Client& client, int64_t run_id, std::FILE* lines, int64_t cursor = 0);

// The same for a sweep, as its leaderboard.
int FollowSweep(Client& client, int64_t sweep_id, std::FILE* lines, bool json = false);

// Prints a new run's id, and follows it if asked.
int Announce(Client& client, const v1::Run& run, bool follow);

}  // namespace reprise
