#include "client/gateway/mlflow/listing.h"

#include <algorithm>
#include <cmath>

#include "client/gateway/mlflow/paging.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise::mlflow {
namespace {

Json ValueOf(const Entry& entry, const Field& field) {
  if (const auto found = entry.fields.find(field); found != entry.fields.end())
    return found->second;
  if (field.kind == Field::kAttribute)
    throw Invalid("there is no attribute {}", Quoted(field.name));
  return nullptr;
}

bool ComesBefore(const Entry& a, const Entry& b, const std::vector<Ordering>& order) {
  for (const Ordering& ordering : order) {
    const Json ours = ValueOf(a, ordering.field);
    const Json theirs = ValueOf(b, ordering.field);
    if (ours == theirs) continue;
    if (ours.is_null() || theirs.is_null()) return theirs.is_null();
    return (theirs < ours) == ordering.descending;
  }
  return false;
}

}  // namespace

void Entry::AddPairs(Field::Kind kind, const Json::array_t& pairs) {
  for (const Json& pair : pairs) {
    Json& value = fields[{kind, Text(pair, "key")}];
    if (kind != Field::kMetric) {
      value = Text(pair, "value");
    } else if (const double number = Real(pair, "value"); !std::isnan(number)) {
      value = number;
    }
  }
}

Json SearchEntries(const char* name, std::vector<Entry> entries, const std::vector<Clause>& filter,
                   const std::vector<Ordering>& order, const Json& request) {
  constexpr int64_t kMostEntries = 50'000;
  std::erase_if(entries, [&](const Entry& entry) {
    return !std::ranges::all_of(
        filter, [&](const Clause& clause) { return clause.Holds(ValueOf(entry, clause.field)); });
  });
  std::ranges::stable_sort(
      entries, [&](const Entry& a, const Entry& b) { return ComesBefore(a, b, order); });
  const int64_t first = std::min(NumericPageToken(request), std::ssize(entries));
  const int64_t end =
      std::min(first + MaxResults(request, kMostEntries, kMostEntries), std::ssize(entries));
  Json reply = {{name, Json::array()}};
  for (int64_t i = first; i < end; ++i) reply[name].push_back(std::move(entries[i].json));
  if (end < std::ssize(entries)) reply["next_page_token"] = std::to_string(end);
  return reply;
}

}  // namespace reprise::mlflow
