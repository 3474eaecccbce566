#pragma once

namespace reprise {

// The bytes that this process may have: the machine's memory, or a lower limit on its control group
// or address space.
double MemoryLimit();

}  // namespace reprise
