#pragma once

#include <cstdint>
#include <string>

#include "reprise/v1/run.pb.h"
#include "server/db/connection.h"

// The copies of a run's settings and tags that queries read.

namespace reprise {

// Replaces the run's settings with the spec's keys. A section with a kind has that as its value, as
// in `optimizer.algorithm = adamw`, and a list of plain values is one text.
void IndexSpec(Connection& db, int64_t run_id, v1::JobSpec spec);
void IndexParameter(Connection& db, int64_t run_id, const std::string& name,
                    const std::string& text);
// Each setting as it was written, up to 5,000 of them, so that they fit a message.
google::protobuf::Map<std::string, std::string> LoadSettingTexts(Connection& db, int64_t run_id);

void IndexTags(Connection& db, const v1::Run& run);

}  // namespace reprise
