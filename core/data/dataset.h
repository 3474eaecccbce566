#pragma once

#include <span>
#include <vector>

#include "core/data/split.h"
#include "reprise/v1/snapshot.pb.h"
#include "reprise/v1/spec.pb.h"

namespace reprise {

// Every example, read, split and prepared.
struct Dataset {
  std::vector<Column> inputs;   // One for each of the model's inputs.
  std::vector<Column> targets;  // One for each head.
  v1::Preprocessing preprocessing;
  SplitRows split_rows;
  uint64_t images_hash = 0;  // As in Table.

  std::span<const int64_t> rows(Split split) const { return split_rows[static_cast<int>(split)]; }
};

// Inputs and heads that `inherited` names keep what was fitted for them there. The others are
// fitted on the training rows.
Dataset LoadDataset(const v1::JobSpec& spec, const v1::Preprocessing& inherited,
                    const Notes& notes);

}  // namespace reprise
