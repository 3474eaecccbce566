#pragma once

#include <string>
#include <string_view>

#include "client/output/chart/chart.h"
#include "reprise/v1/results.pb.h"
#include "reprise/v1/service.pb.h"

// What `--json` prints, each value on one line. Keys are snake_case, times are Unix seconds, and
// numbers keep every digit. JSON has no NaN or infinities, so those are the strings "NaN",
// "Infinity" and "-Infinity".

namespace reprise {

std::string ToJson(const v1::Run& run);
std::string ToJson(const v1::SnapshotInfo& snapshot);
std::string ToJson(const v1::FileInfo& file);
std::string ToJson(const v1::Event& event);
std::string ToJson(const v1::GetServerResponse& server);
std::string ToJson(const v1::QueueEntry& entry);
std::string ToJson(const v1::Sweep& sweep);
std::string ToJson(const v1::GetSweepResponse& leaderboard);
std::string ToJson(const v1::SweepPlan& plan, const v1::Trial& trial);
std::string ToJson(const v1::Key& key);
std::string ToJson(const v1::CheckStoreResponse& report);
std::string ToJson(const v1::Evaluation& evaluation);
std::string ToJson(const v1::DryRunReport& report);
// An object with `id` and a member for each column, which is null where the run has no value.
std::string ToJson(const google::protobuf::RepeatedPtrField<v1::Key>& columns, const v1::Row& row);
std::string ToJson(const Curve& curve);

std::string JsonString(std::string_view text);
std::string JsonNumber(double value);
// The members of a point, without braces. `name` comes from JsonString.
std::string JsonPointMembers(std::string_view name, int64_t step, double value, int64_t time_ms);

// Prints an array as its elements come, one a line.
class JsonArrayPrinter {
 public:
  void Add(std::string_view element);
  // Left out after an error, so that a part never passes for the whole.
  void Finish() const;

 private:
  bool empty_ = true;
};

// Prints a whole list. `context` is what ToJson takes before each item.
template <class Items, class... Context>
void PrintJsonArray(const Items& items, const Context&... context) {
  JsonArrayPrinter array;
  for (const auto& item : items) array.Add(ToJson(context..., item));
  array.Finish();
}

}  // namespace reprise
