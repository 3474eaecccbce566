#pragma once

// The spec as YAML sees it, through reflection.

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/error.h"
#include "reprise/v1/rule.pb.h"

namespace reprise {

using Message = google::protobuf::Message;
using SpecField = google::protobuf::FieldDescriptor;

// A fault at a key such as `model.trunk.2.dense.units`. LoadSpec adds where the key was written.
class KeyError : public Error {
 public:
  template <class... Args>
  KeyError(std::string key, fmt::format_string<Args...> format, Args&&... args)
      : Error(Code::kInvalidArgument, "{}: {}", key.empty() ? "spec" : key,
              fmt::format(format, std::forward<Args>(args)...)),
        key_(std::move(key)) {}

  const std::string& key() const { return key_; }

 private:
  std::string key_;
};

template <class Part>
std::string Subkey(std::string_view key, const Part& part) {
  return fmt::format("{}{}{}", key, key.empty() ? "" : ".", part);
}

const v1::Rule& RuleOf(const SpecField* field);

// `TASK_REGRESSION` is `regression`.
std::string EnumWord(const google::protobuf::EnumValueDescriptor* value);

// The name of the choice made in the message's `kind`, such as `dense`; empty where there is none.
std::string KindOf(const Message& message);

// Calls `visit` on the message and then on each message that it holds, at any depth.
void ForEachSection(Message& message, const std::string& key,
                    const std::function<void(Message&, const std::string& key)>& visit);

// The same, for the messages of one type.
template <class Section>
void ForEach(Message& message, const std::string& key,
             const std::function<void(Section&, const std::string& key)>& visit) {
  ForEachSection(message, key, [&](Message& section, const std::string& section_key) {
    if (auto* typed = google::protobuf::DynamicCastMessage<Section>(&section)) {
      visit(*typed, section_key);
    }
  });
}

}  // namespace reprise
