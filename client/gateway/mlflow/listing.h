#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/gateway/mlflow/filter.h"

namespace reprise::mlflow {

// An experiment or a model. There are few enough of those to search them here.
struct Entry {
  void AddPairs(Field::Kind kind, const Json::array_t& pairs);

  Json json;
  std::map<Field, Json> fields;
};

// The reply to a search: the page of those that pass, in order, as the member `name`. Where the
// order does not tell two apart, they keep theirs.
Json SearchEntries(const char* name, std::vector<Entry> entries, const std::vector<Clause>& filter,
                   const std::vector<Ordering>& order, const Json& request);

}  // namespace reprise::mlflow
