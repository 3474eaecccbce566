#include "core/spec/load.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <yaml-cpp/yaml.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/spec/files.h"
#include "core/spec/resolve.h"
#include "core/spec/resolve_parts.h"
#include "core/spec/yaml_document.h"
#include "core/spec/yaml_reader.h"

namespace reprise {
namespace {

constexpr uintmax_t kMaxSpecBytes = 4 << 20;

// Runs `work`, and adds to a KeyError the place where its key, or the nearest one above it, stood.
void Locating(const KeyPlaces& places, const std::function<void()>& work) {
  try {
    work();
  } catch (const KeyError& error) {
    std::string key = error.key();
    while (!places.contains(key) && !key.empty()) {
      const size_t dot = key.rfind('.');
      key.resize(dot == std::string::npos ? 0 : dot);
    }
    if (!places.contains(key)) throw;
    throw Invalid("{}: {}", places.at(key), error.what());
  }
}

// The position of the list item that a key's part names: by number, or by the item's `name`.
std::optional<int> FindItem(const Message& message, const SpecField* list,
                            const std::string& part) {
  const auto* reflection = message.GetReflection();
  const int size = reflection->FieldSize(message, list);
  if (int index = 0; absl::SimpleAtoi(part, &index) && index >= 0 && index < size) return index;
  const SpecField* name = list->message_type()->FindFieldByName("name");
  for (int i = 0; name != nullptr && i < size; ++i) {
    const Message& item = reflection->GetRepeatedMessage(message, list, i);
    if (item.GetReflection()->GetString(item, name) == part) return i;
    // Until a spec is resolved, an input of one column has yet to be named after it.
    const auto* input = google::protobuf::DynamicCastMessage<v1::Input>(&item);
    if (input != nullptr && !input->has_name() && input->columns_size() == 1 &&
        input->columns(0) == part) {
      return i;
    }
  }
  return std::nullopt;
}

// The shell has already taken the quotes off text, so only a list or a quoted value is YAML there.
YAML::Node OverrideValue(const std::string& value, const SpecField* field,
                         const std::string& source) {
  const std::string_view openers = field->is_repeated() ? "[\"'" : "\"'";
  const bool plain_text = field->cpp_type() == SpecField::CPPTYPE_STRING && value != "null" &&
                          !value.empty() && openers.find(value[0]) == std::string_view::npos;
  return plain_text ? YAML::Node(value) : ParseYaml(value, source);
}

void ApplyOverride(v1::JobSpec& spec, const std::string& text, const std::filesystem::path& folder,
                   KeyPlaces& places) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals + 1 == text.size()) {
    throw Invalid("{} is not of the form key=value; key=null clears a key", Quoted(text));
  }
  const std::string source = "override " + Quoted(text);
  const std::vector<std::string> parts = absl::StrSplit(text.substr(0, equals), '.');
  const std::string value = text.substr(equals + 1);
  KeyPlaces own{{"", source}};
  YamlReader reader(source, /*numbered=*/false, folder, own);
  std::string key;
  Locating(own, [&] {
    Message* message = &spec;
    for (auto part = parts.begin();; ++part) {
      const SpecField* field = FieldNamed(*message, *part, key);
      key = Subkey(key, *part);
      if (part + 1 == parts.end()) {
        return reader.ReadField(OverrideValue(value, field, source), *message, field, key);
      }
      if (field->message_type() == nullptr) throw KeyError(key, "this has no keys inside it");
      if (!field->is_repeated()) {
        message = message->GetReflection()->MutableMessage(message, field);
        continue;
      }
      std::optional<int> found = FindItem(*message, field, *++part);
      if (!found) {
        NameLayersAndHeads(*spec.mutable_model());
        found = FindItem(*message, field, *part);
      }
      if (!found)
        throw KeyError(key, "{} is neither a position from 0 nor a name among its {} items",
                       Quoted(*part), message->GetReflection()->FieldSize(*message, field));
      const int index = *found;
      key = Subkey(key, index);
      message = message->GetReflection()->MutableRepeatedMessage(message, field, index);
      if (part + 1 == parts.end()) {
        message->Clear();
        return reader.ReadMessage(ParseYaml(value, source), *message, key);
      }
    }
  });
  // The keys within it, since `/` follows `.` in ASCII.
  places.erase(places.lower_bound(key + "."), places.lower_bound(key + "/"));
  places[key] = source;
}

v1::JobSpec ReadSpec(const std::string& yaml, const std::filesystem::path& file,
                     std::span<const std::string> overrides) {
  v1::JobSpec spec;
  KeyPlaces places{{"", file}};
  YamlReader reader(file, /*numbered=*/true, std::filesystem::absolute(file).parent_path(), places);
  Locating(places, [&] {
    reader.ReadMessage(ParseYaml(yaml, file), spec, "");
    for (const std::string& text : overrides)
      ApplyOverride(spec, text, std::filesystem::current_path(), places);
    if (!spec.has_name()) spec.set_name(file.stem().string());
    CheckInputFiles(Resolve(spec, /*cores=*/1));
  });
  return spec;
}

}  // namespace

v1::JobSpec LoadSpec(const std::filesystem::path& file, std::span<const std::string> overrides) {
  return ReadSpec(ReadWholeFile(file, kMaxSpecBytes), file, overrides);
}

v1::JobSpec ParseSpec(const std::string& yaml, std::span<const std::string> overrides) {
  return ReadSpec(yaml, "spec", overrides);
}

void ApplyOverrides(v1::JobSpec& spec, std::span<const std::string> overrides,
                    const std::filesystem::path& folder) {
  KeyPlaces places;
  for (const std::string& text : overrides) ApplyOverride(spec, text, folder, places);
}

}  // namespace reprise
