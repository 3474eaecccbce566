#pragma once

#include <string>

namespace reprise {

// A small classifier with dropout, batch norm and a schedule. An epoch is 63 steps, of which the
// last is short.
constexpr const char* kSpiralsSpec = R"(
name: spirals
data:
  generator:
    spirals: {rows: 2000, noise: 0.1}
model:
  inputs:
    - columns: [x, y]
  trunk:
    - {name: first, dense: 32}
    - batch_norm
    - relu
    - dropout: 0.2
    - {name: second, dense: 32}
    - relu
  heads:
    - {target: arm, task: classification}
optimizer:
  algorithm: adamw
  lr: 1e-2
  schedule: {step: {stepsize: 500, gamma: 0.9}}
train:
  epochs: 3
)";

// An override under which a run never finishes.
constexpr const char* kEndless = "train.steps=1e12";

// A regression on the file `table.csv` beside the spec.
constexpr const char* kTableSpec = R"(
data: {train: table.csv}
model:
  inputs: [{columns: [a, b]}]
  trunk: [{dense: 8}, relu]
  heads: [{target: y, task: regression}]
train: {epochs: 2}
)";

inline std::string TableCsv(int rows) {
  std::string csv = "a,b,y\n";
  for (int i = 0; i < rows; ++i) {
    csv += std::to_string(i % 7) + "," + std::to_string(i % 11) + "," +
           std::to_string(i % 7 - 2 * (i % 11)) + "\n";
  }
  return csv;
}

}  // namespace reprise
