#pragma once

#include <span>

#include "server/db/connection.h"

namespace reprise {

// The files of migrations/, in order, as the build embedded them.
std::span<const char* const> Migrations();

// Brings a new or older store up to date, one transaction a migration. Throws, having written
// nothing, for a newer store or another program's file.
void Migrate(Connection& db, std::span<const char* const> migrations = Migrations());

}  // namespace reprise
