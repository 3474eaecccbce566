#pragma once

#include <cstdint>

#include "reprise/v1/spec.pb.h"

namespace reprise {

constexpr int64_t kUnlimited = int64_t{1} << 50;

// What running jobs share. On a cluster only `jobs` has a limit: how many are submitted at once.
struct Capacity {
  int64_t jobs = kUnlimited;
  int64_t cores = kUnlimited;
  int64_t memory_mb = kUnlimited;
  int64_t gpus = kUnlimited;
  bool disk_is_full = false;
};

// The cores, memory and GPUs that this process may use. A build without CUDA can use no GPU.
Capacity MachineCapacity();

// Resolves a new run's spec, with the threads and the GPU that suit this server, and checks it as
// RequireRunnable does.
v1::JobSpec ResolveFor(const v1::JobSpec& spec, const Capacity& capacity);

// Throws kInvalidArgument for a resolved spec that this server could never run or list.
void RequireRunnable(const v1::JobSpec& spec, const Capacity& capacity);

}  // namespace reprise
