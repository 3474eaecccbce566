#include "core/kernels/tree_lstm.h"

#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>

#include "core/data/batch/tensors.h"
#include "core/model/initializers.h"
#include "core/model/layers/layers.h"
#include "core/model/record.h"

namespace reprise {
namespace {

class TreeLstm : public Layer {
 public:
  TreeLstm(int64_t units, Builder& builder)
      : units_(units),
        leaf_(builder.AddWeight("weight_leaf", {3 * units, builder.shape.width},
                                UniformForFan(builder.shape.width))),
        inner_(builder.AddWeight("weight_inner", {5 * units, 2 * units}, UniformForFan(2 * units))),
        bias_(builder.AddBias("bias", 4 * units, UniformForFan(units))) {}

  Flow Forward(const Flow& flow, Pass& pass) override {
    return flow.With(pass.kernels ? WithKernel(flow.values.contiguous(), flow.forest)
                                  : Plain(flow.values, *flow.forest));
  }

 private:
  at::Tensor WithKernel(const at::Tensor& x, const std::shared_ptr<const Forest>& forest) {
    const auto kernel = std::make_shared<kernels::TreeLstm>(
        kernels::TreeParameters<kernels::Matrix>{AsMatrix(leaf_.value), AsMatrix(inner_.value),
                                                 AsMatrix(bias_.value)},
        forest->levels, forest->children);
    const at::Tensor h = NewTensor({forest->nodes(), units_});
    kernel->Forward(AsMatrix(x), AsMatrix(h));
    return Record(h, x, {&leaf_, &inner_, &bias_},
                  [this, x, kernel, keep = forest](const at::Tensor& dy, bool wanted) {
                    at::Tensor dx = wanted ? NewTensor(x.sizes()) : at::Tensor();
                    kernel->Backward(AsMatrix(dy), AsMatrix(dx),
                                     {leaf_.Sink(), inner_.Sink(), bias_.Sink()});
                    return dx;
                  });
  }

  at::Tensor Plain(const at::Tensor& x, const Forest& forest) const {
    const at::Tensor bias = at::cat({bias_.value, bias_.value.narrow(0, 3 * units_, units_)});
    const at::Tensor children = IndexTensor(forest.children).to(x.device());
    std::vector<at::Tensor> gates =
        at::linear(x, leaf_.value, bias.narrow(0, 0, 3 * units_)).chunk(3, 1);
    at::Tensor c = gates[0].sigmoid() * gates[2].tanh();
    at::Tensor h = gates[1].sigmoid() * c.tanh();
    for (size_t level = 1; level + 1 < forest.levels.size(); ++level) {
      const at::Tensor below = children.slice(0, 2 * (forest.levels[level] - forest.leaves()),
                                              2 * (forest.levels[level + 1] - forest.leaves()));
      gates = at::linear(h.index_select(0, below).view({-1, 2 * units_}), inner_.value, bias)
                  .chunk(5, 1);
      const std::vector<at::Tensor> kept =
          c.index_select(0, below).view({-1, 2 * units_}).chunk(2, 1);
      const at::Tensor memory = gates[0].sigmoid() * gates[2].tanh() +
                                gates[3].sigmoid() * kept[0] + gates[4].sigmoid() * kept[1];
      c = at::cat({c, memory});
      h = at::cat({h, gates[1].sigmoid() * memory.tanh()});
    }
    return h;
  }

  int64_t units_;
  Parameter& leaf_;
  Parameter& inner_;
  Parameter& bias_;
};

}  // namespace

std::unique_ptr<Layer> MakeTreeLstm(const v1::Layer& spec, Builder& builder) {
  builder.Expect({Layout::kLeaves}, "a tree's leaves");
  auto layer = std::make_unique<TreeLstm>(spec.tree_lstm().units(), builder);
  builder.shape = {Layout::kNodes, spec.tree_lstm().units()};
  return layer;
}

}  // namespace reprise
