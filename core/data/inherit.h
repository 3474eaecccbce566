#pragma once

// What was fitted for one input or head serves another only if both mean the same by it.

#include <cstdint>

#include "reprise/v1/model.pb.h"
#include "reprise/v1/snapshot.pb.h"

namespace reprise {

// Each starts `fitted` from the part of that name in `inherited`, and returns whether there was
// one. Throws kInvalidArgument where it was fitted for other columns or settings.
bool Inherit(const v1::Input& input, int64_t position, const v1::Preprocessing& inherited,
             v1::Fitted& fitted);
bool Inherit(const v1::Head& head, const v1::Preprocessing& inherited, v1::Fitted& fitted);

}  // namespace reprise
