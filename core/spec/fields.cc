#include "core/spec/fields.h"

#include <absl/strings/ascii.h>

namespace reprise {

const v1::Rule& RuleOf(const SpecField* field) { return field->options().GetExtension(v1::rule); }

std::string EnumWord(const google::protobuf::EnumValueDescriptor* value) {
  const size_t prefix = value->type()->value(0)->name().rfind('_') + 1;
  return absl::AsciiStrToLower(value->name().substr(prefix));
}

std::string KindOf(const Message& message) {
  const auto* kind = message.GetDescriptor()->FindOneofByName("kind");
  if (kind == nullptr) return "";
  const SpecField* chosen = message.GetReflection()->GetOneofFieldDescriptor(message, kind);
  return chosen != nullptr ? std::string(chosen->name()) : "";
}

void ForEachSection(Message& message, const std::string& key,
                    const std::function<void(Message&, const std::string&)>& visit) {
  visit(message, key);
  const auto* reflection = message.GetReflection();
  std::vector<const SpecField*> fields;
  reflection->ListFields(message, &fields);
  for (const SpecField* field : fields) {
    if (field->message_type() == nullptr) continue;
    const std::string field_key = Subkey(key, field->name());
    if (!field->is_repeated()) {
      ForEachSection(*reflection->MutableMessage(&message, field), field_key, visit);
      continue;
    }
    for (int i = 0; i < reflection->FieldSize(message, field); ++i) {
      ForEachSection(*reflection->MutableRepeatedMessage(&message, field, i), Subkey(field_key, i),
                     visit);
    }
  }
}

}  // namespace reprise
