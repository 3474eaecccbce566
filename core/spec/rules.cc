#include "core/spec/rules.h"

#include <fmt/ranges.h>
#include <google/protobuf/reflection.h>

#include <cmath>

namespace reprise {
namespace {

constexpr size_t kMaxTextBytes = 4096;

void CheckRange(double value, const v1::Rule& rule, const std::string& key) {
  const auto require = [&](bool declared, bool holds, const char* relation, double bound) {
    if (declared && !holds) throw KeyError(key, "must be {} {}, not {}", relation, bound, value);
  };
  if (!std::isfinite(value)) throw KeyError(key, "must be finite");
  require(rule.has_min(), value >= rule.min(), "at least", rule.min());
  require(rule.has_max(), value <= rule.max(), "at most", rule.max());
  require(rule.has_above(), value > rule.above(), "above", rule.above());
  require(rule.has_below(), value < rule.below(), "below", rule.below());
}

// `index` is ignored for a field that is not a list.
void CheckValue(const Message& message, const SpecField* field, int index, const std::string& key) {
  const auto& reflection = *message.GetReflection();
  const bool list = field->is_repeated();
  if (field->cpp_type() == SpecField::CPPTYPE_DOUBLE) {
    CheckRange(list ? reflection.GetRepeatedDouble(message, field, index)
                    : reflection.GetDouble(message, field),
               RuleOf(field), key);
  } else if (field->cpp_type() == SpecField::CPPTYPE_INT64) {
    CheckRange(static_cast<double>(list ? reflection.GetRepeatedInt64(message, field, index)
                                        : reflection.GetInt64(message, field)),
               RuleOf(field), key);
  } else if (field->cpp_type() == SpecField::CPPTYPE_ENUM) {
    const int number = list ? reflection.GetRepeatedEnumValue(message, field, index)
                            : reflection.GetEnumValue(message, field);
    if (number == 0 || field->enum_type()->FindValueByNumber(number) == nullptr) {
      throw KeyError(key, "{} is not a choice that this version knows", number);
    }
  } else if (field->cpp_type() == SpecField::CPPTYPE_STRING) {
    const std::string text = list ? reflection.GetRepeatedString(message, field, index)
                                  : reflection.GetString(message, field);
    if (text.size() > kMaxTextBytes) throw KeyError(key, "is over {} bytes long", kMaxTextBytes);
  }
}

void CheckSection(const Message& message, const std::string& key) {
  const auto& reflection = *message.GetReflection();
  const auto& type = *message.GetDescriptor();
  if (!reflection.GetUnknownFields(message).empty()) {
    throw KeyError(key, "holds a key from a newer version; restart the server to update it");
  }
  for (int i = 0; i < type.field_count(); ++i) {
    const SpecField* field = type.field(i);
    const int count = field->is_repeated() ? reflection.FieldSize(message, field)
                                           : static_cast<int>(reflection.HasField(message, field));
    const std::string field_key = Subkey(key, field->name());
    if (count == 0 && RuleOf(field).required()) throw KeyError(field_key, "is required");
    for (int index = 0; index < count; ++index) {
      CheckValue(message, field, index,
                 field->is_repeated() ? Subkey(field_key, index) : field_key);
    }
  }
  const auto* kind = type.FindOneofByName("kind");
  if (kind != nullptr && !reflection.HasOneof(message, kind)) {
    std::vector<std::string_view> kinds;
    kinds.reserve(kind->field_count());
    for (int i = 0; i < kind->field_count(); ++i) kinds.push_back(kind->field(i)->name());
    throw KeyError(key, "needs one of {}", fmt::join(kinds, ", "));
  }
}

void FillDefault(Message& message, const SpecField* field) {
  const auto& reflection = *message.GetReflection();
  switch (field->cpp_type()) {
    case SpecField::CPPTYPE_STRING:
      return reflection.SetString(&message, field, std::string(field->default_value_string()));
    case SpecField::CPPTYPE_INT64:
      return reflection.SetInt64(&message, field, field->default_value_int64());
    case SpecField::CPPTYPE_UINT64:
      return reflection.SetUInt64(&message, field, field->default_value_uint64());
    case SpecField::CPPTYPE_DOUBLE:
      return reflection.SetDouble(&message, field, field->default_value_double());
    case SpecField::CPPTYPE_BOOL:
      return reflection.SetBool(&message, field, field->default_value_bool());
    case SpecField::CPPTYPE_ENUM:
      return reflection.SetEnum(&message, field, field->default_value_enum());
    default:
      reflection.MutableMessage(&message, field);
  }
}

}  // namespace

void CheckRules(Message& spec) { ForEachSection(spec, "", CheckSection); }

void FillDefaults(Message& spec) {
  ForEachSection(spec, "", [](Message& message, const std::string&) {
    const auto& type = *message.GetDescriptor();
    for (int i = 0; i < type.field_count(); ++i) {
      const SpecField* field = type.field(i);
      if ((field->has_default_value() || RuleOf(field).always()) &&
          !message.GetReflection()->HasField(message, field)) {
        FillDefault(message, field);
      }
    }
  });
}

}  // namespace reprise
