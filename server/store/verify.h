#pragma once

#include "reprise/v1/service.pb.h"
#include "server/db/database.h"

namespace reprise {

// Reads all that is stored, deleted runs included, and reports what is damaged. Changes nothing.
v1::CheckStoreResponse Verify(Database& database);

}  // namespace reprise
