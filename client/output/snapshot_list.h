#pragma once

#include <vector>

#include "client/output/table.h"
#include "reprise/v1/run.pb.h"

namespace reprise {

OutputTable SnapshotTable(const std::vector<v1::SnapshotInfo>& snapshots);

}  // namespace reprise
