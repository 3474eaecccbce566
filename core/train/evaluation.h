#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/model/model.h"

namespace reprise {

// The model's figures over all of these rows, named as MetricNames gives them for `split`. It
// draws nothing at random and changes nothing.
std::vector<v1::Figure> Evaluate(const v1::JobSpec& spec, const Model& model, const Dataset& data,
                                 std::span<const int64_t> rows, std::string_view split);

}  // namespace reprise
