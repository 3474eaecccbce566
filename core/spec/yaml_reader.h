#pragma once

#include <yaml-cpp/node/node.h>

#include <filesystem>
#include <map>
#include <string>

#include "core/spec/fields.h"

namespace reprise {

constexpr int kMaxSpecDepth = 60;

// For each key, where it was written: `spec.yaml:12`, or the override.
using KeyPlaces = std::map<std::string, std::string>;

// Fills messages from one piece of YAML. The field's type decides how a value reads, so `no` and
// `010` stay text where text is wanted. Throws KeyError.
class YamlReader {
 public:
  // Paths start from `folder`. Places name the source, with a line number if `numbered`.
  YamlReader(std::string source, bool numbered, std::filesystem::path folder, KeyPlaces& places);

  void ReadMessage(const YAML::Node& node, Message& message, const std::string& key);
  // Replaces the field's value. Null clears it.
  void ReadField(const YAML::Node& node, Message& message, const SpecField* field,
                 const std::string& key);

 private:
  void ReadEntries(const YAML::Node& node, Message& message, const std::string& key);
  void ReadValue(const YAML::Node& node, Message& message, const SpecField* field,
                 const std::string& key);
  std::string ReadText(const YAML::Node& node, const SpecField* field, const std::string& key);
  void NotePlace(const YAML::Node& node, const std::string& key);

  std::string source_;
  bool numbered_;
  std::filesystem::path folder_;
  KeyPlaces& places_;
  int values_ = 0;
  size_t value_bytes_ = 0;
};

// The message's field of this name. Throws KeyError, with the nearest name.
const SpecField* FieldNamed(const Message& message, const std::string& name,
                            const std::string& key);

}  // namespace reprise
