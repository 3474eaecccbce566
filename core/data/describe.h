#pragma once

// The data's own words, for messages.

#include <span>
#include <string>

#include "core/data/column.h"

namespace reprise {

// Such as `"a", "b" and more`.
std::string QuoteFirst(size_t count, std::span<const std::string> words);

// Says which two words in one of its columns differ only in case or a closing full stop, and which
// word looks like a missing value, if any do.
std::string DescribeLookAlikes(const Column& column);

}  // namespace reprise
