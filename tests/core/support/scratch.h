#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "core/base/error.h"

namespace reprise::test {

// A folder that lasts as long as this object.
class Scratch {
 public:
  Scratch() {
    std::string name = std::filesystem::temp_directory_path() / "reprise-core-XXXXXX";
    path_ = mkdtemp(name.data());
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(path_); }

  // Returns the file's path.
  std::string Write(const std::string& name, std::string_view contents) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << contents;
    return path_ / name;
  }
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// Matches a callable that throws an Error whose message holds all these parts.
template <class... Parts>
auto FailsWith(const Parts&... parts) {
  return testing::ThrowsMessage<Error>(testing::AllOf(testing::HasSubstr(parts)...));
}

// The names of the choices in a message's `kind`.
template <class Message>
std::vector<std::string> KindsOf() {
  const auto* kind = Message::descriptor()->FindOneofByName("kind");
  std::vector<std::string> names;
  names.reserve(kind->field_count());
  for (int i = 0; i < kind->field_count(); ++i) names.emplace_back(kind->field(i)->name());
  return names;
}

}  // namespace reprise::test
