#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/model/model.h"

namespace reprise {

// Sees one head's output for a batch, with the target aligned to it.
using Inspector = std::function<void(int head, const Flow& output, const at::Tensor& target)>;

// The model's figures over all of these rows, named as MetricNames gives them for `split`. It
// draws nothing at random and changes nothing.
std::vector<v1::Figure> Evaluate(const v1::JobSpec& spec, const Model& model, const Dataset& data,
                                 std::span<const int64_t> rows, std::string_view split,
                                 const Inspector& inspect = {});

}  // namespace reprise
