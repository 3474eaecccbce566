#include "core/spec/yaml_reader.h"

#include <absl/strings/numbers.h>
#include <fmt/ranges.h>
#include <utf8_validity.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "core/base/data_roots.h"
#include "core/base/file.h"
#include "core/base/text.h"

namespace reprise {
namespace {

// Aliases can make a small file expand without end, so the limits count what is read.
constexpr int kMaxValues = 100'000;
constexpr size_t kMaxValueBytes = 16 << 20;

const std::string& ScalarOf(const YAML::Node& node, const std::string& key, const char* wanted) {
  if (node.IsNull()) throw KeyError(key, "expected {}, found nothing", wanted);
  if (!node.IsScalar()) {
    throw KeyError(key, "expected {}, found a {}", wanted, node.IsMap() ? "section" : "list");
  }
  return node.Scalar();
}

double ReadNumber(const YAML::Node& node, const std::string& key) {
  const std::string& text = ScalarOf(node, key, "a number");
  if (const auto number = ParseNumber(text)) return *number;
  throw KeyError(key, "expected a number, found {}", Quoted(text));
}

template <class Integer>
Integer ReadInteger(const YAML::Node& node, const std::string& key) {
  const std::string& text = ScalarOf(node, key, "a whole number");
  if (Integer exact = 0; absl::SimpleAtoi(text, &exact)) return exact;
  const auto number = ParseNumber(text);
  if (number && *number == std::trunc(*number) && std::abs(*number) <= 0x1p53 &&
      (std::is_signed_v<Integer> || *number >= 0)) {
    return static_cast<Integer>(*number);
  }
  throw KeyError(key, "expected a whole number{}, found {}",
                 std::is_signed_v<Integer> ? "" : " from 0", Quoted(text));
}

bool ReadBool(const YAML::Node& node, const std::string& key) {
  const std::string& text = ScalarOf(node, key, "true or false");
  if (bool value = false; YAML::convert<bool>::decode(node, value)) return value;
  throw KeyError(key, "expected true or false, found {}", Quoted(text));
}

int ReadEnum(const YAML::Node& node, const SpecField* field, const std::string& key) {
  const std::string& text = ScalarOf(node, key, "a word");
  std::vector<std::string> words;
  for (int i = 1; i < field->enum_type()->value_count(); ++i) {
    words.push_back(EnumWord(field->enum_type()->value(i)));
    if (words.back() == text) return field->enum_type()->value(i)->number();
  }
  throw KeyError(key, "{} is not one of {}{}", Quoted(text), fmt::join(words, ", "),
                 Suggestion(text, words));
}

const SpecField* ShorthandOf(const Message& message) {
  const auto* type = message.GetDescriptor();
  for (int i = 0; i < type->field_count(); ++i) {
    if (RuleOf(type->field(i)).shorthand()) return type->field(i);
  }
  return nullptr;
}

}  // namespace

const SpecField* FieldNamed(const Message& message, const std::string& name,
                            const std::string& key) {
  const auto* type = message.GetDescriptor();
  if (const SpecField* field = type->FindFieldByName(name)) return field;
  std::vector<std::string> names;
  names.reserve(type->field_count());
  for (int i = 0; i < type->field_count(); ++i) names.emplace_back(type->field(i)->name());
  std::string advice = Suggestion(name, names);
  for (int i = 0; advice.empty() && key.empty() && i < type->field_count(); ++i) {
    const auto* section = type->field(i)->message_type();
    if (section != nullptr && section->FindFieldByName(name) != nullptr)
      advice = fmt::format("; did you mean `{}.{}`?", names[i], name);
  }
  if (names.empty()) advice = "; this takes no settings";
  if (advice.empty()) advice = fmt::format("; the keys here are {}", fmt::join(names, ", "));
  throw KeyError(key, "unknown key {}{}", Quoted(name), advice);
}

YamlReader::YamlReader(std::string source, bool numbered, std::filesystem::path folder,
                       KeyPlaces& places)
    : source_(std::move(source)),
      numbered_(numbered),
      folder_(std::move(folder)),
      places_(places) {}

void YamlReader::NotePlace(const YAML::Node& node, const std::string& key) {
  places_[key] = numbered_ ? fmt::format("{}:{}", source_, node.Mark().line + 1) : source_;
  if (++values_ > kMaxValues) throw KeyError(key, "a spec holds at most {} values", kMaxValues);
  if (std::ranges::count(key, '.') > kMaxSpecDepth) {
    throw KeyError(key, "a spec nests at most {} deep", kMaxSpecDepth);
  }
}

void YamlReader::ReadMessage(const YAML::Node& node, Message& message, const std::string& key) {
  if (node.IsNull()) return;
  if (node.IsMap()) {
    ReadEntries(node, message, key);
  } else if (const SpecField* shorthand = ShorthandOf(message)) {
    ReadField(node, message, shorthand, Subkey(key, shorthand->name()));
  } else if (node.IsScalar() && message.GetDescriptor()->FindOneofByName("kind") != nullptr) {
    // A bare word chooses a kind with its defaults: `- relu`.
    const SpecField* kind = FieldNamed(message, node.Scalar(), key);
    if (kind->containing_oneof() == nullptr || kind->message_type() == nullptr) {
      throw KeyError(key, "`{}` needs a value", kind->name());
    }
    message.GetReflection()->MutableMessage(&message, kind);
  } else {
    throw KeyError(key, "expected a section of `key: value` lines");
  }
}

void YamlReader::ReadEntries(const YAML::Node& node, Message& message, const std::string& key) {
  std::set<const SpecField*> seen;
  for (const auto& entry : node) {
    const std::string& name = ScalarOf(entry.first, key, "a key");
    // Until the key proves sound, a fault belongs to the section but lies on this line.
    const std::string section_place = places_[key];
    NotePlace(entry.first, key);
    const SpecField* field = FieldNamed(message, name, key);
    if (!seen.insert(field).second) throw KeyError(key, "`{}` is given twice", name);
    const auto* choice = field->real_containing_oneof();
    if (choice != nullptr && message.GetReflection()->HasOneof(message, choice)) {
      throw KeyError(key, "give only one of `{}` and `{}`; in a list, start each item with `-`",
                     message.GetReflection()->GetOneofFieldDescriptor(message, choice)->name(),
                     name);
    }
    places_[Subkey(key, name)] = std::exchange(places_[key], section_place);
    if (choice != nullptr && field->message_type() != nullptr && entry.second.IsNull()) {
      message.GetReflection()->MutableMessage(&message, field);
    } else {
      ReadField(entry.second, message, field, Subkey(key, name));
    }
  }
}

void YamlReader::ReadField(const YAML::Node& node, Message& message, const SpecField* field,
                           const std::string& key) {
  message.GetReflection()->ClearField(&message, field);
  if (node.IsNull()) return;
  if (!field->is_repeated()) {
    ReadValue(node, message, field, key);
  } else if (!node.IsSequence()) {
    ReadValue(node, message, field, Subkey(key, 0));
  } else {
    for (size_t i = 0; i < node.size(); ++i) {
      NotePlace(node[i], Subkey(key, i));
      ReadValue(node[i], message, field, Subkey(key, i));
    }
  }
}

std::string YamlReader::ReadText(const YAML::Node& node, const SpecField* field,
                                 const std::string& key) {
  const std::string& text = ScalarOf(node, key, "text");
  if (!utf8_range::IsStructurallyValid(text)) {
    throw KeyError(key, "{} is not UTF-8; save the file as UTF-8", Quoted(text));
  }
  if (!RuleOf(field).path()) return text;
  const char* home = std::getenv("HOME");
  if (text.starts_with("~/") && home != nullptr) return home + text.substr(1);
  // A server reads a sweep's values, and must not tell a remote client where a link leads.
  RequireAllowed(folder_ / text);
  return RealPath(folder_ / text);
}

void YamlReader::ReadValue(const YAML::Node& node, Message& message, const SpecField* field,
                           const std::string& key) {
  if (node.IsScalar() && (value_bytes_ += node.Scalar().size()) > kMaxValueBytes) {
    throw KeyError(key, "a spec's values hold at most {} MB", kMaxValueBytes >> 20);
  }
  using Reflection = google::protobuf::Reflection;
  const Reflection& reflection = *message.GetReflection();
  const auto store = [&](auto set, auto add, auto value) {
    (reflection.*(field->is_repeated() ? add : set))(&message, field, std::move(value));
  };
  using StoreText = void (Reflection::*)(Message*, const SpecField*, std::string) const;
  switch (field->cpp_type()) {
    case SpecField::CPPTYPE_MESSAGE:
      return ReadMessage(node,
                         field->is_repeated() ? *reflection.AddMessage(&message, field)
                                              : *reflection.MutableMessage(&message, field),
                         key);
    case SpecField::CPPTYPE_STRING:
      return store(static_cast<StoreText>(&Reflection::SetString), &Reflection::AddString,
                   ReadText(node, field, key));
    case SpecField::CPPTYPE_INT64:
      return store(&Reflection::SetInt64, &Reflection::AddInt64, ReadInteger<int64_t>(node, key));
    case SpecField::CPPTYPE_UINT64:
      return store(&Reflection::SetUInt64, &Reflection::AddUInt64,
                   ReadInteger<uint64_t>(node, key));
    case SpecField::CPPTYPE_DOUBLE:
      return store(&Reflection::SetDouble, &Reflection::AddDouble, ReadNumber(node, key));
    case SpecField::CPPTYPE_BOOL:
      return store(&Reflection::SetBool, &Reflection::AddBool, ReadBool(node, key));
    case SpecField::CPPTYPE_ENUM:
      return store(&Reflection::SetEnumValue, &Reflection::AddEnumValue,
                   ReadEnum(node, field, key));
    default:
      throw Error(Code::kInternal, "{} has a type that specs do not use", field->full_name());
  }
}

}  // namespace reprise
