#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reprise/v1/sweep.pb.h"

namespace reprise {

// A rung by its number, which is from 1 to `asha.rungs()`.
v1::Rung RungOf(const v1::Asha& asha, int64_t number);

// The run ids of the paused trials that go on now. It reads no store.
//
// A trial goes on once it is among the best 1 in `reduction` of those that have reached its rung.
// One that has failed, or has no finite value, counts as the worst at every rung. When nothing else
// is left to run, the best of the furthest goes on too, unless a better one has already finished.
std::vector<int64_t> Promotions(const v1::Sweep& sweep, std::span<const v1::Trial> trials);

}  // namespace reprise
