#include "client/web/files.h"

namespace reprise::page {
namespace {

// clang-format off
constexpr char kIndexBytes[] = {
#embed "static/index.html" suffix(, 0)
};
constexpr char kLockedBytes[] = {
#embed "static/locked.html" suffix(, 0)
};
constexpr char kIconBytes[] = {
#embed "static/icon.svg" suffix(, 0)
};
constexpr char kScriptBytes[] = {
#embed <page.js> suffix(, 0)
};
constexpr char kStyleBytes[] = {
#embed <page.css> suffix(, 0)
};
// clang-format on

}  // namespace

const char* const kIndex = kIndexBytes;
const char* const kLocked = kLockedBytes;
const char* const kIcon = kIconBytes;
const char* const kScript = kScriptBytes;
const char* const kStyle = kStyleBytes;

}  // namespace reprise::page
