#include "core/base/memory.h"

#include <sys/mman.h>

#include <memory>

#include "core/base/error.h"
#include "core/base/memory_limit.h"

namespace reprise {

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
