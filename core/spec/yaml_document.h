#pragma once

#include <yaml-cpp/yaml.h>

#include <string>

namespace reprise {

// The one document in some text, or null. Throws kInvalidArgument, naming `source` and the line.
YAML::Node ParseYaml(const std::string& text, const std::string& source);

}  // namespace reprise
