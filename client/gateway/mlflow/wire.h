#pragma once

#include <google/protobuf/map.h>

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

// MLflow's JSON, which is protobuf's with snake_case names. Each reader takes an object and a
// member's name, treats null as missing, and throws kInvalidArgument for the wrong type.

namespace reprise::mlflow {

using Json = nlohmann::json;
using TextMap = google::protobuf::Map<std::string, std::string>;

Json ParseObject(std::string_view text);
std::string Dump(const Json& json);

// Null where it is missing.
const Json& Member(const Json& object, const char* name);
// Empty where it is missing.
std::string Text(const Json& object, const char* name);
std::string RequiredText(const Json& object, const char* name);
// Numbers may come in quotes, as they do in a URL, and as NaN and the infinities must.
std::optional<int64_t> Integer(const Json& object, const char* name);
double Real(const Json& object, const char* name);
// Empty where it is missing.
const Json::array_t& List(const Json& object, const char* name);
std::vector<std::string> Texts(const Json& object, const char* name);

// An object's `key` and `value`, and a list of such objects, of which the last with a key counts.
TextMap Pair(const Json& object);
TextMap Pairs(const Json& object, const char* name);

Json RealJson(double value);
// In the order of the keys.
Json PairsJson(const TextMap& pairs);

// An id in the form that this server gives out. Throws kNotFound, as no `what` has any other.
int64_t ParseId(const char* what, std::string_view text);

}  // namespace reprise::mlflow
