#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "reprise/v1/spec.pb.h"

namespace reprise {

// Reads a YAML spec and applies `key=value` overrides. Paths become absolute: those in the file
// from its folder, those in an override from the working folder. The result holds only what was
// given, and a default name. Throws kInvalidArgument, with the file and line or the override, for
// all that Resolve would refuse and for an input file that is missing.
v1::JobSpec LoadSpec(const std::filesystem::path& file, std::span<const std::string> overrides);

// The same for YAML in memory, with paths from the working folder.
v1::JobSpec ParseSpec(const std::string& yaml, std::span<const std::string> overrides = {});

// Applies `key=value` overrides to a stored spec, for a resume, a fork or a trial. Paths start from
// the folder.
void ApplyOverrides(v1::JobSpec& spec, std::span<const std::string> overrides,
                    const std::filesystem::path& folder = std::filesystem::current_path());

}  // namespace reprise
