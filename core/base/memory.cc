#include "core/base/memory.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>

#include "core/base/error.h"

namespace reprise {
namespace {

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

}  // namespace

void CheckFitsInMemory(double bytes, std::string_view what) {
  static const double kLimit = MemoryLimit();
  if (bytes > kLimit) {
    throw Error(Code::kResourceExhausted,
                "{} needs about {:.1f} GB of memory; the limit is {:.1f} GB", what, bytes / 1e9,
                kLimit / 1e9);
  }
}

void PreferHugePages(void* block, size_t bytes) {
  constexpr size_t kHugePage = 2 << 20;
  if (std::align(kHugePage, kHugePage, block, bytes) != nullptr) {
    madvise(block, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
}

}  // namespace reprise
