#include "core/model/layer_stack.h"

#include "core/model/layers/layers.h"
#include "core/model/layers/operations.h"
#include "core/spec/fields.h"

namespace reprise {

LayerStack::LayerStack(const google::protobuf::RepeatedPtrField<v1::Layer>& specs,
                       Builder& builder) {
  for (const v1::Layer& spec : specs) {
    Builder inner = builder.Inside(spec);
    std::unique_ptr<Layer> layer = MakeLayer(spec, inner);
    builder.shape = inner.shape;
    builder.workshop().outline.push_back(
        fmt::format("{} ({}): {}", spec.name(), KindOf(spec), inner.shape.ToString()));
    if (layers_.empty() || !layers_.back()->Absorb(spec)) layers_.push_back(std::move(layer));
  }
}

Flow LayerStack::Forward(Flow flow, Pass& pass) const {
  for (const auto& layer : layers_) {
    if (flow.table.defined() && !layer->TakesTables()) flow = LookUp(flow, pass);
    flow = layer->Forward(flow, pass);
  }
  return flow;
}

}  // namespace reprise
