#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "reprise/v1/query.pb.h"
#include "server/query/select.h"

namespace reprise {

// A run's place in an order.
struct Place {
  Value value;  // Nothing for a run that comes after all that have a rank.
  int64_t id = 0;
};

// A page token is a place, so pages stay right while runs come and go.
std::string ToPageToken(const Place& place);

// The same for an order by several keys, whose place is a row. The second throws kInvalidArgument.
std::string ToPageToken(const v1::Row& row);
v1::Row RowOfPageToken(const std::string& token, int cells);

// False for what comes last in either direction: NaN, infinities and missing values.
bool HasRank(const Value& value);
// In either direction, numbers come before text, and text before what has no rank.
std::weak_ordering CompareInOrder(const Value& a, const Value& b, bool descending);

struct Ordered {
  std::vector<Place> places;
  int64_t total = 0;  // Complete only where the request asks for a count.
};

// Up to `limit` of these runs, in the request's order, from its page token and skip.
Ordered OrderRuns(Connection& db, RunSet runs, const v1::ListRunsRequest& request, int64_t limit);

}  // namespace reprise
