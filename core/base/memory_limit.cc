#include "core/base/memory_limit.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace reprise {

double MemoryLimit() {
  auto limit = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
  if (double group = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> group) {
    limit = std::min(limit, group);
  }
  if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0) {
    limit = std::min(limit, static_cast<double>(space.rlim_cur));
  }
  return limit;
}

}  // namespace reprise
