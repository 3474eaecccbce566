#pragma once

// What `predict`, `evaluate` and `submit --dry-run` print. The JSON of the last two is in json.h.

#include <span>
#include <string>

#include "reprise/v1/results.pb.h"

namespace reprise {

// With a header if the part has the columns' names. A list is JSON within its cell.
std::string ToCsv(const v1::Predictions& part);
std::string ToJson(std::span<const std::string> columns, const google::protobuf::ListValue& row);

std::string ToText(const v1::Evaluation& evaluation);
std::string ToCsv(const v1::Evaluation& evaluation);  // The metrics alone.

std::string ToText(const v1::DryRunReport& report);

}  // namespace reprise
