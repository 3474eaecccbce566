#pragma once

namespace reprise {

// Makes this process the nursery of server/launch/nursery.h, whose socket is its standard output.
// Returns only in each worker that it forks, with the token in its variable. Call it before any
// thread starts.
void ForkWorkers();

}  // namespace reprise
