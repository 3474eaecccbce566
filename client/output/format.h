#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "reprise/v1/query.pb.h"

// Figures as people read them. What programs read keeps every digit, and is in json.h and table.h.

namespace reprise {

using Figures = std::map<std::string, double>;

// In the order of their names, which a protobuf map lacks.
template <class T>
std::map<std::string, T> Sorted(const google::protobuf::Map<std::string, T>& entries) {
  return {entries.begin(), entries.end()};
}

std::string FormatFigure(double value);             // 0.4123, 5.432e-05, 51234
std::string FormatFigures(const Figures& figures);  // val/accuracy 0.9100  val/loss 0.3000
std::string FormatCount(int64_t count);             // 1,234,567
std::string FormatBytes(int64_t bytes);             // 1.2 MB
std::string FormatDuration(int64_t milliseconds);   // 0.4s, 3m 05s, 2h 10m
std::string FormatTime(int64_t unix_ms);            // 2027-01-02 15:04:05, in local time
std::string FormatSeconds(int64_t milliseconds);    // 1798907515.371

// `run`, `setting` or `metric`.
std::string KindName(const v1::Key& key);

// "step 1200, epoch 4 (val/loss 0.3000)"
std::string DescribeSnapshot(const v1::SnapshotSummary& summary);

// The text of an event, in lines that are safe on a terminal, or nothing for one that is not shown.
std::string DescribeEvent(const v1::Event& event);

// From the first start until it came to rest, or until now.
std::string FormatElapsed(const v1::Run& run);

}  // namespace reprise
