#pragma once

#include "server/db/database.h"
#include "server/store/blobs.h"

namespace reprise {

// All that the server keeps. The other files of this folder read and write its tables, inside a
// transaction that their caller has begun.
class Store : public Database {
 public:
  using Database::Database;

  Blobs& blobs() { return blobs_; }

 private:
  Blobs blobs_{*this};
};

}  // namespace reprise
