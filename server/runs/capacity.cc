#include "server/runs/capacity.h"

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <filesystem>

#include "common/os/process.h"
#include "common/text/counted.h"
#include "core/base/memory_limit.h"
#include "core/spec/resolve.h"
#include "server/store/queue_table.h"

namespace reprise {
namespace {

// The driver gives each GPU a device file, and asking CUDA itself would take a second.
int64_t VisibleGpus() {
  int64_t count = 0;
  for (const auto& device : std::filesystem::directory_iterator("/dev")) {
    const std::string file = device.path().filename();
    std::string_view name = file;
    if (int index = 0; absl::ConsumePrefix(&name, "nvidia") && absl::SimpleAtoi(name, &index))
      ++count;
  }
  const char* const variable = std::getenv("CUDA_VISIBLE_DEVICES");
  if (variable == nullptr || count == 0) return count;
  const std::string_view shown = variable;
  return shown.empty() || shown[0] == '-' ? 0 : std::ranges::count(shown, ',') + 1;
}

void RequireGpu(const v1::ResourceSpec& resources, int64_t gpus) {
  const std::string& device = resources.device();
  const bool wanted = GpusOf(resources) > 0;
  if (device != "auto" && wanted == (device == "cpu")) {
    throw Invalid("resources.gpus: {} does not go with resources.device: {}; change one of them",
                  resources.gpus(), device);
  }
  if (wanted && NamedGpu(resources).value_or(0) >= gpus) {
    throw Invalid("resources.{}, but the server has {}",
                  device == "auto" ? "gpus is 1" : "device is " + device, Counted(gpus, "GPU"));
  }
}

}  // namespace

Capacity MachineCapacity() {
  return {.cores = AvailableCores(),
          .memory_mb = static_cast<int64_t>(MemoryLimit()) >> 20,
          .gpus = REPRISE_HAS_CUDA != 0 ? VisibleGpus() : 0};
}

v1::JobSpec ResolveFor(const v1::JobSpec& spec, const Capacity& capacity) {
  v1::JobSpec resolved =
      Resolve(spec, static_cast<int>(std::min<int64_t>(capacity.cores, INT_MAX)));
  v1::ResourceSpec& resources = *resolved.mutable_resources();
  const bool has_gpus = capacity.gpus > 0 && capacity.gpus != kUnlimited;
  if (has_gpus && !resources.has_gpus() && resources.device() == "auto" &&
      resolved.train().precision() != v1::TrainSpec::PRECISION_BF16) {
    resources.set_gpus(1);
  }
  RequireRunnable(resolved, capacity);
  return resolved;
}

void RequireRunnable(const v1::JobSpec& spec, const Capacity& capacity) {
  constexpr size_t kLargestSpec = 768 << 10;
  if (spec.ByteSizeLong() > kLargestSpec) {
    throw Invalid("the spec takes {} bytes; the limit is {}", spec.ByteSizeLong(), kLargestSpec);
  }
  const v1::ResourceSpec& resources = spec.resources();
  if (resources.threads() > capacity.cores) {
    throw Invalid("resources.threads: {} is more than the server's {}", resources.threads(),
                  Counted(capacity.cores, "core"));
  }
  if (MemoryMbOf(resources) > capacity.memory_mb) {
    throw Invalid("resources.memory_gb: {} is more than the server's {:.5g} GiB",
                  resources.memory_gb(), static_cast<double>(capacity.memory_mb) / 1024);
  }
  RequireGpu(resources, capacity.gpus);
}

}  // namespace reprise
