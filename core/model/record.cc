#include "core/model/record.h"

#include <torch/csrc/autograd/function.h>
#include <torch/csrc/autograd/functions/utils.h>

#include <algorithm>

namespace reprise {
namespace {

using torch::autograd::variable_list;

class KernelNode : public torch::autograd::Node {
 public:
  KernelNode(const at::Tensor& input, BackwardPass backward) : backward_(std::move(backward)) {
    if (input.requires_grad()) add_next_edge(torch::autograd::impl::gradient_edge(input));
  }

  variable_list apply(variable_list&& gradients) override {
    const bool wanted = num_outputs() > 0;
    at::Tensor gradient = backward_(gradients[0].contiguous(), wanted);
    return wanted ? variable_list{std::move(gradient)} : variable_list();
  }

  void release_variables() override { backward_ = nullptr; }

 private:
  BackwardPass backward_;
};

// Which smart pointer holds a node depends on LibTorch's version.
template <class Pointer = decltype(torch::autograd::Edge::function)>
Pointer MakeNode(const at::Tensor& input, BackwardPass backward) {
  if constexpr (std::is_same_v<Pointer, std::shared_ptr<torch::autograd::Node>>) {
    return std::make_shared<KernelNode>(input, std::move(backward));
  } else {
    using Node = std::conditional_t<sizeof(Pointer) != 0, KernelNode, void>;
    return c10::make_intrusive<Node>(input, std::move(backward));
  }
}

}  // namespace

at::Tensor Record(const at::Tensor& result, const at::Tensor& input,
                  std::initializer_list<const Parameter*> parameters, BackwardPass backward) {
  const auto learns = [](const Parameter* one) { return one != nullptr && one->learns(); };
  if (!at::GradMode::is_enabled() ||
      !(input.requires_grad() || std::ranges::any_of(parameters, learns))) {
    return result;
  }
  at::Tensor alias = result.use_count() == 1 ? result : result.tensor_data();
  torch::autograd::set_history(alias, MakeNode(input, std::move(backward)));
  return alias;
}

}  // namespace reprise
