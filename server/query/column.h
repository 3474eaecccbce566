#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "reprise/v1/query.pb.h"
#include "server/db/connection.h"

namespace reprise {

// A key, and where its values are stored. No text of a user's is ever part of the SQL.
struct KeyColumn {
  enum Type : std::uint8_t { kNumber, kText, kEither };

  v1::Key key;
  Type type = kEither;
  // Selects `id` and `value`, at most once a run, with `argument` as its parameter ?1.
  std::string values;
  int64_t argument = 0;
  // Where a value is a list: the same, with a row for each member.
  std::string members;
};

// A run's own key, or one whose prefix says what it is.
std::optional<KeyColumn> FindExactColumn(Connection& db, const std::string& name);
// A run's own key comes before a setting of the same name, and that before a metric.
std::optional<KeyColumn> FindColumn(Connection& db, const std::string& name);
// The same, but throws kInvalidArgument with the nearest key.
KeyColumn RequireColumn(Connection& db, const std::string& name);

// The column of a setting or a metric, whatever else has its name.
KeyColumn SettingColumn(Connection& db, const std::string& name);
KeyColumn MetricColumn(Connection& db, const std::string& name);

}  // namespace reprise
