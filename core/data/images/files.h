#pragma once

// Images that lie in files of their own.

#include <filesystem>
#include <string>
#include <vector>

#include "core/data/column.h"
#include "reprise/v1/model.pb.h"

namespace reprise {

// The folder from which the names in a source of examples start.
std::filesystem::path ImageFolder(const std::filesystem::path& source);

// The JPEG and PNG files at any depth of a folder, or the one that `source` is: sorted, and named
// from its ImageFolder. Hidden files and folders are passed over.
std::vector<std::string> ListImages(const std::filesystem::path& source);

// The pixels of the files that a column names. `first_row` is its place in the source, and
// `rows_to_come` what follows it there.
Column LoadImages(const Column& names, const v1::ImageInput& spec, const std::string& source,
                  int64_t first_row, int64_t rows_to_come);

}  // namespace reprise
