#pragma once

#include <cstddef>
#include <string_view>

namespace reprise {

// Throws kResourceExhausted where `what` needs more bytes than this process may have: the
// machine's memory, or a lower limit on its control group or address space.
void CheckFitsInMemory(double bytes, std::string_view what);

// Advises the kernel to back a large, still untouched block with huge pages.
void PreferHugePages(void* block, size_t bytes);

}  // namespace reprise
