#pragma once

#include <string>
#include <vector>

#include "common/os/home.h"

namespace reprise {

// Returns once a server listens on this home, having started a detached one with these options if
// there was none. Of many callers at once, one starts it. Returns whether this one did.
bool EnsureServer(const Home& home, const std::vector<std::string>& options = {});

// Returns once the home's server has stored its jobs' snapshots and ended; false if there was none.
// It makes no call, so it stops a server of any version.
bool StopServer(const Home& home);

}  // namespace reprise
