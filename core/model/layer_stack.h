#pragma once

#include <memory>
#include <vector>

#include "core/model/builder.h"

namespace reprise {

// Layers one after another.
class LayerStack {
 public:
  LayerStack() = default;
  // Moves the builder's shape on to the stack's output.
  LayerStack(const google::protobuf::RepeatedPtrField<v1::Layer>& specs, Builder& builder);

  // After an embedding, the result may still have its `table`.
  Flow Forward(Flow flow, Pass& pass) const;

 private:
  std::vector<std::unique_ptr<Layer>> layers_;
};

}  // namespace reprise
