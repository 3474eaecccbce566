#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reprise/v1/spec.pb.h"

namespace reprise {

// `val/accuracy`, or `val/HEAD/accuracy` in a model with several heads.
std::string MetricName(std::string_view split, const v1::ModelSpec& model, const v1::Head& head,
                       std::string_view figure);

// How a v1::Head::Metric is spelt, such as `macro_f1`.
std::string MetricWord(int metric);

// How a head's task is spelt, such as `regression`.
std::string TaskWord(const v1::Head& head);

// Every name that an evaluation of the split reports.
std::vector<std::string> MetricNames(std::string_view split, const v1::ModelSpec& model);

// False for losses, errors and perplexity.
bool HigherIsBetter(std::string_view metric);

}  // namespace reprise
