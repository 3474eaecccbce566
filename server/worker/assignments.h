#pragma once

#include "server/worker/outbox.h"
#include "server/worker/server_link.h"

namespace reprise {

// Does an attempt's training or a task, and says how it ended. Throws the work's own error.
worker::v1::Ending Perform(FetchedWork work, Outbox& outbox);

}  // namespace reprise
