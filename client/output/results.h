#pragma once

// What `predict`, `evaluate` and `submit --dry-run` print.

#include <span>
#include <string>

#include "reprise/v1/results.pb.h"

namespace reprise {

// With a header if the part has the columns' names. A list is JSON within its cell.
std::string ToCsv(const v1::Predictions& part);
std::string ToJson(std::span<const std::string> columns, const google::protobuf::ListValue& row);

std::string ToText(const v1::Evaluation& evaluation);
std::string ToCsv(const v1::Evaluation& evaluation);  // The metrics alone.
std::string ToJson(const v1::Evaluation& evaluation);

std::string ToText(const v1::DryRunReport& report);
std::string ToJson(const v1::DryRunReport& report);

}  // namespace reprise
