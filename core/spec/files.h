#pragma once

#include <filesystem>
#include <vector>

#include "reprise/v1/spec.pb.h"

namespace reprise {

// The files that hold a spec's examples, with the labels beside IDX images. Every start of a run
// reads them.
std::vector<std::filesystem::path> DataFiles(const v1::DataSpec& data);

// Those, and the weights and vectors that only a start from step 0 reads. Throws
// kInvalidArgument, naming the key, where one is relative, missing or unreadable.
std::vector<std::filesystem::path> CheckInputFiles(const v1::JobSpec& spec);

// A file's format: the one that the spec gives, or else the one that its name implies.
v1::DataSpec::Format FormatOf(const v1::DataSpec& data, const std::filesystem::path& file);

// Whether the examples are windows of running text.
bool IsRunningText(const v1::DataSpec& data);

// The labels file that belongs to a file of IDX images.
std::filesystem::path IdxLabelsFile(const std::filesystem::path& images);

}  // namespace reprise
