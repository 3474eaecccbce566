#pragma once

#include <httplib.h>

#include "client/api/client.h"

namespace reprise {

// Serves the calls that the page makes, at `POST /api/SERVICE/METHOD` with JSON both ways: the
// unary form of the Connect protocol.
void AddCalls(httplib::Server& server, const ClientOptions& options);

}  // namespace reprise
