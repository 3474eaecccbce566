#pragma once

#include <filesystem>
#include <vector>

#include "reprise/v1/spec.pb.h"

namespace reprise {

// The files that hold a spec's examples, with the labels beside IDX images. A folder of images
// stands for all that it holds. Every start of a run reads them.
std::vector<std::filesystem::path> DataFiles(const v1::DataSpec& data);

// Those, and the weights and vectors that only a start from step 0 reads. Throws
// kInvalidArgument, naming the key, where one is relative, missing or unreadable. An exported
// model is not among them, since a run holds its own copy.
std::vector<std::filesystem::path> CheckInputFiles(const v1::JobSpec& spec);

// A file's format: the one that the spec gives, or else the one that its name implies.
v1::DataSpec::Format FormatOf(const v1::DataSpec& data, const std::filesystem::path& file);

// Whether the examples are windows of running text.
bool IsRunningText(const v1::DataSpec& data);

// A file's name without a closing `.gz`.
std::filesystem::path WithoutGzip(const std::filesystem::path& file);

// Whether a name ends as those of JPEG and PNG files do.
bool NamesAnImage(const std::filesystem::path& file);

// The .npy files of a folder, sorted; or the one file that `source` is.
std::vector<std::filesystem::path> NpyFiles(const std::filesystem::path& source);

// The labels file that belongs to a file of IDX images.
std::filesystem::path IdxLabelsFile(const std::filesystem::path& images);

}  // namespace reprise
