#include "core/spec/print.h"

#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "core/spec/fields.h"

namespace reprise {
namespace {

using Json = nlohmann::ordered_json;

Json SectionToJson(const Message& message);

// `index` is ignored for a field that is not a list.
Json ValueToJson(const Message& message, const SpecField* field, int index) {
  using Reflection = google::protobuf::Reflection;
  const Reflection& reflection = *message.GetReflection();
  const auto read = [&](auto single, auto repeated) {
    return field->is_repeated() ? (reflection.*repeated)(message, field, index)
                                : (reflection.*single)(message, field);
  };
  switch (field->cpp_type()) {
    case SpecField::CPPTYPE_STRING:
      return read(&Reflection::GetString, &Reflection::GetRepeatedString);
    case SpecField::CPPTYPE_INT64:
      return read(&Reflection::GetInt64, &Reflection::GetRepeatedInt64);
    case SpecField::CPPTYPE_UINT64:
      return read(&Reflection::GetUInt64, &Reflection::GetRepeatedUInt64);
    case SpecField::CPPTYPE_DOUBLE:
      return read(&Reflection::GetDouble, &Reflection::GetRepeatedDouble);
    case SpecField::CPPTYPE_BOOL:
      return read(&Reflection::GetBool, &Reflection::GetRepeatedBool);
    case SpecField::CPPTYPE_ENUM:
      return EnumWord(read(&Reflection::GetEnum, &Reflection::GetRepeatedEnum));
    default:
      return SectionToJson(field->is_repeated()
                               ? reflection.GetRepeatedMessage(message, field, index)
                               : reflection.GetMessage(message, field));
  }
}

Json SectionToJson(const Message& message) {
  Json section = Json::object();
  std::vector<const SpecField*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const SpecField* field : fields) {
    Json& value = section[std::string(field->name())];
    if (!field->is_repeated()) {
      value = ValueToJson(message, field, 0);
      continue;
    }
    for (int i = 0; i < message.GetReflection()->FieldSize(message, field); ++i) {
      value.push_back(ValueToJson(message, field, i));
    }
  }
  return section;
}

void Emit(const Json& value, YAML::Emitter& out) {
  if (value.is_primitive()) {
    out << (value.is_string() ? value.get<std::string>() : value.dump());
    return;
  }
  // Short runs of plain values read best on one line.
  constexpr size_t kLongestLine = 80;
  if (std::ranges::all_of(value, &Json::is_primitive) && value.dump().size() <= kLongestLine) {
    out << YAML::Flow;
  }
  out << (value.is_array() ? YAML::BeginSeq : YAML::BeginMap);
  for (const auto& [key, item] : value.items()) {
    if (value.is_object()) out << key;
    Emit(item, out);
  }
  out << (value.is_array() ? YAML::EndSeq : YAML::EndMap);
}

}  // namespace

nlohmann::ordered_json SpecToJson(const v1::JobSpec& spec) { return SectionToJson(spec); }

std::string YamlText(const std::string& text) {
  YAML::Emitter out;
  out << text;
  return out.c_str();
}

std::string SpecToYaml(const v1::JobSpec& spec) {
  YAML::Emitter out;
  Emit(SpecToJson(spec), out);
  return std::string(out.c_str()) + "\n";
}

}  // namespace reprise
