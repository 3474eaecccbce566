#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/model/builder.h"
#include "reprise/v1/snapshot.pb.h"

namespace reprise::exported {

struct Graph;

// An exported program in the place of a model's layers: it takes the spec's inputs in the types and
// shapes with which it was exported, and yields what the heads' targets need.
class Network {
 public:
  // Adds the program's tensors, still without values, to the workshop's parameters.
  Network(const v1::ModelSpec& spec, const v1::Preprocessing& preprocessing, Workshop& workshop);

  std::vector<Flow> Forward(std::span<const Flow> inputs, Pass& pass) const;

 private:
  // An input or a head.
  struct Port {
    std::string name;
    int64_t width;  // The distinct tokens of an input; the outputs of a head.
    bool per_step;
    bool image = false;
    bool alphabet = false;
  };

  at::Tensor Argument(size_t position, const Flow& flow) const;
  static at::Tensor Result(const Port& head, const at::Tensor& output, int64_t rows);

  std::shared_ptr<const Graph> graph_;
  std::vector<Port> inputs_;
  std::vector<Port> heads_;
};

}  // namespace reprise::exported
