#pragma once

#include <filesystem>

namespace reprise {

// The bytes that this process may have: the machine's memory, or a lower limit on its control group
// or address space.
double MemoryLimit();

// The least limit on this process's control group and those above it, where Slurm and systemd set
// theirs. `root` holds `proc` and `sys`.
double ControlGroupLimit(const std::filesystem::path& root);

}  // namespace reprise
