#include "client/gateway/mlflow/wire.h"

#include <absl/strings/numbers.h>

#include <cmath>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise::mlflow {
namespace {

// Copying or printing a deeper value could overflow the stack.
void RequireShallow(const Json& json, int depth) {
  constexpr int kDeepest = 64;
  if (!json.is_structured()) return;
  if (depth > kDeepest) throw Invalid("the JSON nests over {} deep", kDeepest);
  for (const Json& member : json) RequireShallow(member, depth + 1);
}

Error WrongType(const char* name, const char* wanted, const Json& value) {
  if (value.is_null()) return Invalid("`{}` is missing", name);
  return Invalid("`{}` takes {}, not {}", name, wanted,
                 Quoted(value.is_string() ? value.get<std::string>() : Dump(value)));
}

}  // namespace

Json ParseObject(std::string_view text) {
  Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object()) throw Invalid("expected a JSON object, but found {}", Quoted(text));
  RequireShallow(json, 1);
  return json;
}

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

const Json& Member(const Json& object, const char* name) {
  static const Json kNull;
  const auto found = object.find(name);
  return found != object.end() ? *found : kNull;
}

std::string Text(const Json& object, const char* name) {
  const Json& value = Member(object, name);
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_integer()) return Dump(value);
  if (!value.is_null()) throw WrongType(name, "text", value);
  return "";
}

std::string RequiredText(const Json& object, const char* name) {
  std::string text = Text(object, name);
  if (text.empty()) throw Invalid("`{}` is missing", name);
  return text;
}

std::optional<int64_t> Integer(const Json& object, const char* name) {
  const Json& value = Member(object, name);
  if (value.is_null()) return std::nullopt;
  int64_t number = 0;
  if (value.is_number_integer()) {
    number = value.get<int64_t>();
    if (number >= 0 || !value.is_number_unsigned()) return number;
  }
  if (value.is_string() && absl::SimpleAtoi(value.get_ref<const std::string&>(), &number))
    return number;
  throw WrongType(name, "a whole number", value);
}

double Real(const Json& object, const char* name) {
  const Json& value = Member(object, name);
  if (value.is_number()) return value.get<double>();
  double number = 0;
  if (value.is_string() && absl::SimpleAtod(value.get_ref<const std::string&>(), &number))
    return number;
  throw WrongType(name, "a number", value);
}

const Json::array_t& List(const Json& object, const char* name) {
  static const Json::array_t kEmpty;
  const Json& value = Member(object, name);
  if (value.is_array()) return value.get_ref<const Json::array_t&>();
  if (!value.is_null()) throw WrongType(name, "a list", value);
  return kEmpty;
}

std::vector<std::string> Texts(const Json& object, const char* name) {
  if (Member(object, name).is_string()) return {Text(object, name)};
  std::vector<std::string> texts;
  for (const Json& item : List(object, name)) texts.push_back(Text({{name, item}}, name));
  return texts;
}

TextMap Pair(const Json& object) {
  TextMap pair;
  pair[RequiredText(object, "key")] = Text(object, "value");
  return pair;
}

TextMap Pairs(const Json& object, const char* name) {
  TextMap pairs;
  for (const Json& pair : List(object, name))
    pairs[RequiredText(pair, "key")] = Text(pair, "value");
  return pairs;
}

Json RealJson(double value) {
  if (std::isfinite(value)) return value;
  if (std::isnan(value)) return "NaN";
  return value > 0 ? "Infinity" : "-Infinity";
}

Json PairsJson(const TextMap& pairs) {
  Json list = Json::array();
  for (const auto& [key, value] :
       std::map<std::string_view, std::string_view>(pairs.begin(), pairs.end())) {
    Json& pair = list.emplace_back();
    pair["key"] = key;
    pair["value"] = value;
  }
  return list;
}

int64_t ParseId(const char* what, std::string_view text) {
  if (int64_t id = 0; absl::SimpleAtoi(text, &id) && std::to_string(id) == text) return id;
  throw Error(Code::kNotFound, "no {} has the id {}", what, Quoted(text));
}

}  // namespace reprise::mlflow
