#pragma once

// The built page, as text.

namespace reprise::page {

extern const char* const kIndex;
extern const char* const kLocked;
extern const char* const kIcon;
extern const char* const kScript;
extern const char* const kStyle;

}  // namespace reprise::page
