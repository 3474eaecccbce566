#include "core/model/model.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Functions.h>

#include "core/base/text.h"
#include "core/model/layers/operations.h"
#include "core/spec/patterns.h"

namespace reprise {
namespace {

Shape InputShape(const v1::Input& input, const v1::Fitted& fitted) {
  if (input.has_image()) return {Layout::kImage, fitted.shape(2), fitted.shape(1), fitted.shape(0)};
  if (input.has_category()) {
    return {Layout::kSequence, fitted.tokens(), fitted.vocabularies_size(), 0, true};
  }
  Layout layout = fitted.extent() == v1::Fitted::EXTENT_STEP ? Layout::kSequence : Layout::kVector;
  if (fitted.extent() == v1::Fitted::EXTENT_NODE) layout = Layout::kLeaves;
  if (input.has_number() || input.has_date()) return {layout, NumbersWidth(fitted), fitted.steps()};
  return {layout, fitted.tokens(), fitted.steps(), 0, true};
}

// The shape of two inputs side by side.
Shape Joined(Shape so_far, const Shape& next, const v1::Input& input) {
  if (so_far.layout != next.layout || so_far.length != next.length ||
      so_far.height != next.height) {
    throw Invalid(
        "the input {} yields {}, which cannot be joined to {} from those before it. End each input "
        "with `global_pool` or `flatten`",
        Quoted(input.name()), next.ToString(), so_far.ToString());
  }
  so_far.width += next.width;
  so_far.bidirectional = false;
  return so_far;
}

Flow Join(std::vector<Flow>& flows, const Pass& pass) {
  std::vector<at::Tensor> values;
  for (Flow& flow : flows) {
    if (flow.table.defined()) flow = LookUp(flow, pass);
    if (flow.lengths != flows[0].lengths || flow.values.size(-2) != flows[0].values.size(-2)) {
      throw Invalid(
          "sequences of different lengths in one example cannot be joined step by step; "
          "end each input with `global_pool`");
    }
    values.push_back(flow.values);
  }
  return flows[0].With(at::cat(values, -1));
}

// The head's own layers, then the linear map to its outputs.
google::protobuf::RepeatedPtrField<v1::Layer> HeadLayers(const v1::Head& head,
                                                         const v1::Fitted& fitted) {
  auto layers = head.layers();
  v1::Layer& last = *layers.Add();
  last.set_name(head.name());
  if (head.has_init()) *last.mutable_init() = head.init();
  last.mutable_dense()->set_bias(head.bias());
  last.mutable_dense()->set_units(head.task() == v1::Head::TASK_CLASSIFICATION
                                      ? fitted.vocabularies(0).words_size()
                                      : fitted.mean_size());
  return layers;
}

void CheckHeadLayout(const v1::Head& head, const v1::Fitted& fitted, const Shape& output) {
  const auto require = [&](v1::Fitted::Extent extent, Layout layout, const char* need) {
    if (fitted.extent() != extent || output.layout == layout) return;
    throw Invalid("the head {} yields {}, but its target {}", Quoted(head.name()),
                  output.ToString(), need);
  };
  require(v1::Fitted::EXTENT_EXAMPLE, Layout::kVector,
          "has one value an example; put `flatten` or `global_pool` before it");
  require(v1::Fitted::EXTENT_STEP, Layout::kSequence, "has a value at each step");
  require(v1::Fitted::EXTENT_NODE, Layout::kNodes, "has a value at each node; add a `tree_lstm`");
}

}  // namespace

Model::Model(const v1::ModelSpec& spec, const v1::Preprocessing& preprocessing, at::Device device,
             const Notes& notes)
    : device_(device) {
  Workshop workshop{parameters_, device, notes};
  if (spec.has_exported()) {
    exported_.emplace(spec, preprocessing, workshop);
  } else {
    BuildLayers(spec, preprocessing, workshop);
  }
  outline_ = std::move(workshop.outline);
}

void Model::BuildLayers(const v1::ModelSpec& spec, const v1::Preprocessing& preprocessing,
                        Workshop& workshop) {
  Shape joined;
  for (int i = 0; i < spec.inputs_size(); ++i) {
    const v1::Input& input = spec.inputs(i);
    const v1::Fitted& fitted = preprocessing.inputs(i);
    Builder builder(workshop, input.name(), InputShape(input, fitted), &fitted);
    workshop.outline.push_back(
        fmt::format("{} (input): {}", input.name(), builder.shape.ToString()));
    encoders_.emplace_back(input.layers(), builder);
    joined = i == 0 ? builder.shape : Joined(joined, builder.shape, input);
  }
  Builder trunk(workshop, kTrunkName, joined);
  trunk_ = LayerStack(spec.trunk(), trunk);
  for (int i = 0; i < spec.heads_size(); ++i) {
    Builder builder(workshop, spec.heads(i).name(), trunk.shape);
    heads_.emplace_back(HeadLayers(spec.heads(i), preprocessing.heads(i)), builder);
    CheckHeadLayout(spec.heads(i), preprocessing.heads(i), builder.shape);
  }
}

void Model::Initialize(uint64_t seed) {
  for (const Parameter& parameter : parameters_) {
    if (!parameter.initializer) continue;
    const at::Tensor value = parameter.value.detach();
    at::Tensor start = value.is_cpu() ? value : at::empty_like(value, at::kCPU);
    parameter.initializer(start,
                          at::detail::createCPUGenerator(Random(seed, parameter.name).Next()));
    value.copy_(start);
  }
}

std::vector<Flow> Model::Forward(std::span<const Flow> inputs, Pass& pass) const {
  if (exported_) return exported_->Forward(inputs, pass);
  std::vector<Flow> flows;
  flows.reserve(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Flow& input = inputs[i];
    flows.push_back(encoders_[i].Forward(
        device_.is_cpu() ? input : input.With(input.values.to(device_)), pass));
  }
  const Flow shared =
      trunk_.Forward(flows.size() == 1 ? std::move(flows[0]) : Join(flows, pass), pass);
  flows.clear();
  for (const LayerStack& head : heads_) flows.push_back(head.Forward(shared, pass));
  return flows;
}

std::vector<Parameter*> Model::Select(
    const google::protobuf::RepeatedPtrField<std::string>& patterns, std::string_view key) {
  std::vector<Parameter*> selected;
  for (const std::string& pattern : patterns) {
    const size_t before = selected.size();
    std::vector<std::string> names;
    for (Parameter& parameter : parameters_) {
      if (Matches(pattern, parameter.aliases)) selected.push_back(&parameter);
      names.push_back(parameter.name);
    }
    if (selected.size() == before) {
      throw Invalid("{}: {} matches no weights{}", key, Quoted(pattern),
                    Suggestion(pattern, names));
    }
  }
  return selected;
}

int64_t Model::CountWeights() const {
  int64_t count = 0;
  for (const Parameter& parameter : parameters_) {
    count += parameter.trainable ? parameter.value.numel() : 0;
  }
  return count;
}

}  // namespace reprise
