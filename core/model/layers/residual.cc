#include <ATen/TensorOperators.h>

#include "core/base/text.h"
#include "core/model/layer_stack.h"
#include "core/model/layers/layers.h"

namespace reprise {

std::unique_ptr<Layer> MakeResidual(const v1::Layer& spec, Builder& builder) {
  builder.ExpectNumbers();
  Builder beside = builder;
  LayerStack layers(spec.residual().layers(), builder);
  LayerStack shortcut(spec.residual().shortcut(), beside);
  if (builder.shape != beside.shape) {
    throw Invalid("the layer {} (residual) cannot add {} to {}; give it a `shortcut`",
                  Quoted(spec.name()), builder.shape.ToString(), beside.shape.ToString());
  }
  return StatelessLayer([layers = std::move(layers), shortcut = std::move(shortcut),
                         name = spec.name()](const Flow& flow, Pass& pass) {
    const Flow change = layers.Forward(flow, pass);
    const Flow kept = shortcut.Forward(flow, pass);
    if (change.lengths != kept.lengths || change.values.sizes() != kept.values.sizes()) {
      throw Invalid("the two paths of the layer {} (residual) yield different lengths",
                    Quoted(name));
    }
    return change.With(change.values + kept.values);
  });
}

}  // namespace reprise
