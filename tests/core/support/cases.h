#pragma once

// A small example of each registered part. The contract tests walk the registries and look each
// part up here, so a new part fails them until it has its line.

#include <map>
#include <string>
#include <vector>

#include "reprise/v1/spec.pb.h"
#include "tests/core/support/scratch.h"

namespace reprise::test {

struct LayerCase {
  std::string data;    // A key of DataCases.
  std::string layers;  // The input's layers, in YAML.
};

struct DataCase {
  std::string spec;    // YAML, with no layers.
  std::string layers;  // Some that suit it.
};

const std::map<std::string, LayerCase>& LayerCases();
const std::map<std::string, std::string>& PolicyCases();
// By name, with files that are written on first use.
const std::map<std::string, DataCase>& DataCases();

// A resolved spec for a data case, with these layers on its first input, or else its own.
v1::JobSpec CaseSpec(const std::string& data, const std::string& layers = "",
                     std::vector<std::string> overrides = {});

// The bytes of an IDX file.
std::string IdxFile(const std::vector<int>& shape, const std::string& values);

}  // namespace reprise::test
