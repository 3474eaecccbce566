#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "client/gateway/mlflow/wire.h"

// MLflow's filter strings and `order_by` clauses. The parsers throw kInvalidArgument.

namespace reprise::mlflow {

// Such as `metrics.loss` or ``tags.`my key` ``. A bare name is an attribute.
struct Field {
  enum Kind : std::uint8_t { kAttribute, kMetric, kParameter, kTag };

  auto operator<=>(const Field&) const = default;

  Kind kind = kAttribute;
  std::string name;
};

struct Clause {
  // Whether it holds for a number, a text, or null for a missing value.
  bool Holds(const Json& value) const;
  // A LIKE or ILIKE pattern, with `*`, `?` and `[…]`.
  std::string Glob() const;

  Field field;
  // = != < <= > >= LIKE ILIKE IN, `NOT IN`, `IS NULL` or `IS NOT NULL`.
  std::string comparator;
  // Numbers, or texts where they were in quotes.
  std::vector<Json> values;
};

struct Ordering {
  Field field;
  bool descending = false;
};

// Clauses that must all hold.
std::vector<Clause> ParseClauses(std::string_view filter);
Ordering ParseOrdering(std::string_view clause);

}  // namespace reprise::mlflow
