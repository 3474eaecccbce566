#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/data/read/readers.h"

namespace reprise {

// `data.columns`, or else `column1`, `column2` and so on.
std::vector<std::string> NamesWithoutHeader(const v1::DataSpec& data, size_t count);

// The position of each requested column among a file's. Throws where one is absent or there twice.
std::vector<int> FindColumns(std::span<const Request> requests, std::span<const std::string> names,
                             const std::string& file);

}  // namespace reprise
