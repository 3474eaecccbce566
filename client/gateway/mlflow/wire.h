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

// The request's `max_results`, or `usual`.
int64_t MaxResults(const Json& request, int64_t usual, int64_t most);
// A `page_token` that is a number, or 0.
int64_t NumericPageToken(const Json& request);
// Closes a reply that is written up to the last item of its list. An empty token is left out.
std::string EndPage(std::string reply, const std::string& next_page_token);
// Whether a view type asks for the deleted or for the others. Nothing for both.
std::optional<bool> WantsDeleted(const Json& request, const char* name);

}  // namespace reprise::mlflow
