#pragma once

#include <cstdint>
#include <string_view>

#include "reprise/v1/spec.pb.h"
#include "reprise/v1/training.pb.h"

namespace reprise {

// Checks a spec and fills in every default, for a new run on a machine with this many cores.
// Opens no file. Throws kInvalidArgument, naming the key.
v1::JobSpec Resolve(v1::JobSpec spec, int cores);

// Checks that `changed`, a stored spec with overrides applied, may continue that run from the
// snapshot: only its length, stopping rules, snapshot settings, resources and data paths differ,
// and its rate has not reached 0 for good. Returns the spec to store. `run` names the run in
// messages; pass an empty summary for a run with no snapshot.
v1::JobSpec ResolveResume(const v1::JobSpec& stored, v1::JobSpec changed,
                          const v1::SnapshotSummary& from, std::string_view run);

// A stored spec as it applies to new files, which are the `test` files of `data`. It names no other
// file that would be read.
v1::JobSpec ResolveForFiles(v1::JobSpec spec, v1::DataSpec data);

// The part of Resolve's checks that needs no model.
void CheckData(const v1::DataSpec& data);

// The step at which a run of this spec ends, unless a stopping rule ends it sooner.
int64_t TotalSteps(const v1::TrainSpec& train, int64_t steps_per_epoch);

}  // namespace reprise
