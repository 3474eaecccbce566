#include "core/base/memory_limit.h"

#include <absl/strings/str_split.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>

namespace reprise {

double ControlGroupLimit(const std::filesystem::path& root) {
  double least = std::numeric_limits<double>::infinity();
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // NUMBER:CONTROLLER:/PATH, where version 2 names no controller.
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() != 3 || !(parts[1].empty() || parts[1] == "memory")) continue;
    const char* const file = parts[1].empty() ? "memory.max" : "memory.limit_in_bytes";
    std::filesystem::path folder = root / "sys/fs/cgroup" / parts[1];
    for (const std::string_view name : absl::StrSplit(parts[2], '/')) {
      folder /= name;
      if (double bytes = 0; std::ifstream(folder / file) >> bytes) least = std::min(least, bytes);
    }
  }
  return least;
}

double MemoryLimit() {
  rlimit space{.rlim_cur = RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &space);
  return std::min({static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE)),
                   ControlGroupLimit("/"), static_cast<double>(space.rlim_cur)});
}

}  // namespace reprise
