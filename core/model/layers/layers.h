#pragma once

// One maker for each kind of layer. docs/extending.md says how to add one.

#include <memory>

#include "core/model/builder.h"

namespace reprise {

using LayerMaker = std::unique_ptr<Layer>(const v1::Layer& spec, Builder& builder);

LayerMaker MakeLayer;

LayerMaker MakeDense, MakeConv, MakePool, MakeGlobalPool, MakeFlatten, MakeBatchNorm, MakeLayerNorm,
    MakeDropout, MakeActivation, MakeEmbedding, MakeOneHot, MakeRecurrent, MakeTreeLstm,
    MakeResidual, MakeTransformer, MakePositions;

// A layer with no weights, from a function of its input.
template <class Function>
std::unique_ptr<Layer> StatelessLayer(Function function) {
  class Stateless : public Layer {
   public:
    explicit Stateless(Function function) : function_(std::move(function)) {}
    Flow Forward(const Flow& flow, Pass& pass) override { return function_(flow, pass); }

   private:
    Function function_;
  };
  return std::make_unique<Stateless>(std::move(function));
}

}  // namespace reprise
