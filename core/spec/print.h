#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "reprise/v1/spec.pb.h"

namespace reprise {

// A spec with the keys and words of its YAML form. Numbers are JSON numbers.
nlohmann::ordered_json SpecToJson(const v1::JobSpec& spec);

// One line of YAML that loads as this text, in quotes where it needs them.
std::string YamlText(const std::string& text);

// YAML that loads as the same spec.
std::string SpecToYaml(const v1::JobSpec& spec);

}  // namespace reprise
