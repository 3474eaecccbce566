#pragma once

#include <vector>

#include "reprise/v1/sweep.pb.h"
#include "server/runs/capacity.h"
#include "server/store/run_table.h"

namespace reprise {

struct Expansion {
  v1::SweepPlan plan;  // With every default filled in.
  std::vector<v1::Trial> trials;
  std::vector<RunRecord> drafts;  // One for each trial.
};

// Works out a sweep's trials, no two alike, and checks each as a submit would. The same plan always
// gives the same trials. Stores nothing.
Expansion Expand(v1::SweepPlan plan, const Capacity& capacity);

}  // namespace reprise
