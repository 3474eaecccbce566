#pragma once

// The checks and defaults that the .proto files declare.

#include "core/spec/fields.h"

namespace reprise {

// Throws KeyError for a value that is missing or out of range, at any depth.
void CheckRules(Message& spec);

// Sets each declared default that is not yet set, at any depth.
void FillDefaults(Message& spec);

}  // namespace reprise
