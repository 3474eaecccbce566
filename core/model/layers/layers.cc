#include "core/model/layers/layers.h"

#include <map>

#include "core/spec/fields.h"

namespace reprise {

std::unique_ptr<Layer> MakeLayer(const v1::Layer& spec, Builder& builder) {
  static const std::map<std::string, LayerMaker*> kMakers{
      {"dense", MakeDense},
      {"conv", MakeConv},
      {"max_pool", MakePool},
      {"avg_pool", MakePool},
      {"global_pool", MakeGlobalPool},
      {"flatten", MakeFlatten},
      {"batch_norm", MakeBatchNorm},
      {"layer_norm", MakeLayerNorm},
      {"dropout", MakeDropout},
      {"relu", MakeActivation},
      {"tanh", MakeActivation},
      {"sigmoid", MakeActivation},
      {"gelu", MakeActivation},
      {"silu", MakeActivation},
      {"mish", MakeActivation},
      {"embedding", MakeEmbedding},
      {"bag", MakeEmbedding},
      {"one_hot", MakeOneHot},
      {"rnn", MakeRecurrent},
      {"lstm", MakeRecurrent},
      {"gru", MakeRecurrent},
      {"tree_lstm", MakeTreeLstm},
      {"residual", MakeResidual},
      {"transformer", MakeTransformer},
      {"positions", MakePositions},
  };
  return kMakers.at(KindOf(spec))(spec, builder);
}

}  // namespace reprise
