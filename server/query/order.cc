#include "server/query/order.h"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "server/query/row.h"
#include "server/runs/page.h"

namespace reprise {
namespace {

std::optional<Place> FromPageToken(const std::string& token) {
  if (token.empty()) return std::nullopt;
  const v1::Row row = RowOfPageToken(token, 1);
  return Place{.value = FromCell(row.cells(0)), .id = row.id()};
}

struct Precedes {
  bool operator()(const Place& a, const Place& b) const {
    const std::weak_ordering order = CompareInOrder(a.value, b.value, descending);
    return std::is_eq(order) ? a.id > b.id : std::is_lt(order);
  }

  bool descending = false;
};

// Takes the runs that have a rank out of the set, and gives the first `wanted` after the place.
Ordered TakeRanked(Connection& db, RunSet& runs, const v1::ListRunsRequest& request,
                   const std::optional<Place>& after, int64_t wanted) {
  const KeyColumn column = RequireColumn(db, request.order_by());
  KeepDeleted(db, runs, request.deleted());
  const Precedes precedes{request.descending()};
  Ordered ranked;
  std::vector<Place>& heap = ranked.places;  // With the last that is wanted so far on top.
  for (Rows rows = db.Query(column.values, column.argument); rows.Next();) {
    const int64_t id = rows.Integer(0);
    if (!runs.at(id)) continue;
    Place place{.value = rows.Any(1), .id = id};
    if (!HasRank(place.value)) continue;
    runs[id] = false;
    ++ranked.total;
    if (after && !precedes(*after, place)) continue;
    if (std::ssize(heap) == wanted) {
      if (!precedes(place, heap.front())) continue;
      std::ranges::pop_heap(heap, precedes);
      heap.pop_back();
    }
    heap.push_back(std::move(place));
    std::ranges::push_heap(heap, precedes);
  }
  std::ranges::sort(heap, precedes);
  return ranked;
}

}  // namespace

std::string ToPageToken(const Place& place) {
  v1::Row row;
  row.set_id(place.id);
  *row.add_cells() = ToCell(place.value);
  return ToPageToken(row);
}

std::string ToPageToken(const v1::Row& row) {
  return absl::WebSafeBase64Escape(row.SerializeAsString());
}

v1::Row RowOfPageToken(const std::string& token, int cells) {
  std::string bytes;
  v1::Row row;
  if (!absl::WebSafeBase64Unescape(token, &bytes) || !row.ParseFromString(bytes) ||
      row.cells_size() != cells) {
    throw BadPageToken(token);
  }
  return row;
}

bool HasRank(const Value& value) {
  const double* number = std::get_if<double>(&value);
  return number != nullptr ? std::isfinite(*number) : std::holds_alternative<std::string>(value);
}

std::weak_ordering CompareInOrder(const Value& a, const Value& b, bool descending) {
  if (!HasRank(a) || !HasRank(b)) return HasRank(b) <=> HasRank(a);
  if (a.index() != b.index()) return a.index() <=> b.index();
  const auto order = a <=> b;
  if (std::is_eq(order)) return std::weak_ordering::equivalent;
  return std::is_gt(order) == descending ? std::weak_ordering::less : std::weak_ordering::greater;
}

Ordered OrderRuns(Connection& db, RunSet runs, const v1::ListRunsRequest& request, int64_t limit) {
  if (request.skip() < 0) throw Invalid("skip cannot be negative");
  const int64_t skip = std::min(request.skip(), std::ssize(runs));
  const int64_t wanted = skip + limit;
  const std::optional<Place> after = FromPageToken(request.page_token());
  Ordered ordered =
      request.order_by().empty() ? Ordered() : TakeRanked(db, runs, request, after, wanted);
  std::vector<Place>& places = ordered.places;

  // The rest follow, newest first.
  constexpr int64_t kNoBound = std::numeric_limits<int64_t>::max();
  const int64_t bound = after && !HasRank(after->value) ? after->id : kNoBound;
  Rows rows = db.Query("SELECT id FROM runs WHERE deleted = ? AND id < ? ORDER BY id DESC",
                       request.deleted(), request.count() ? kNoBound : bound);
  while ((request.count() || std::ssize(places) < wanted) && rows.Next()) {
    const int64_t id = rows.Integer(0);
    if (!runs.at(id)) continue;
    ++ordered.total;
    if (id < bound && std::ssize(places) < wanted) places.push_back({.id = id});
  }
  places.erase(places.begin(), places.begin() + std::min(skip, std::ssize(places)));
  return ordered;
}

}  // namespace reprise
