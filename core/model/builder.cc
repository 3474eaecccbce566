#include "core/model/builder.h"

#include <algorithm>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/model/initializers.h"
#include "core/spec/fields.h"

namespace reprise {

Builder::Builder(Workshop& workshop, std::string section, Shape start, const v1::Fitted* fitted)
    : shape(start), workshop_(&workshop), scopes_{std::move(section)}, fitted_(fitted) {}

Builder Builder::Inside(const v1::Layer& layer) const {
  Builder inner = *this;
  inner.scopes_.push_back(layer.name());
  inner.layer_ = &layer;
  return inner;
}

Error Builder::Misfit(std::string_view wanted) const {
  return Invalid("the layer {} ({}) takes {}, but gets {}", Quoted(name()), KindOf(*layer_), wanted,
                 shape.ToString());
}

void Builder::Expect(std::initializer_list<Layout> layouts, std::string_view wanted) const {
  if (shape.tokens || (layouts.size() > 0 && std::ranges::count(layouts, shape.layout) == 0)) {
    throw Misfit(wanted);
  }
}

Parameter& Builder::AddBuffer(std::string_view name, at::IntArrayRef sizes, Initializer start,
                              at::ScalarType type) {
  double count = 1;
  for (const int64_t size : sizes) count *= static_cast<double>(size);
  workshop_->weights += count;
  // The weights, their gradients and a snapshot, before any optimizer state.
  CheckFitsInMemory(workshop_->weights * 3 * sizeof(float),
                    fmt::format("with the {:.3g} weights of the layer {}, the model", count,
                                Quoted(this->name())));
  Parameter& parameter = workshop_->parameters.emplace_back();
  parameter.name = fmt::format("{}.{}", this->name(), name);
  parameter.aliases = scopes_;
  parameter.aliases.push_back(parameter.name);
  parameter.value = NewLastingTensor(sizes, at::TensorOptions(workshop_->device).dtype(type));
  parameter.initializer = std::move(start);
  parameter.trainable = false;
  return parameter;
}

Parameter& Builder::AddWeight(std::string_view name, at::IntArrayRef sizes, Initializer standard) {
  const bool chosen = layer_->has_init() && (sizes.size() > 1 || layer_->init().has_constant());
  Parameter& weight = AddBuffer(name, sizes, chosen ? Chosen(layer_->init()) : std::move(standard));
  weight.trainable = true;
  weight.value.requires_grad_();
  return weight;
}

Parameter& Builder::AddBias(std::string_view name, int64_t size, Initializer standard) {
  Parameter& bias = AddWeight(name, {size}, nullptr);
  bias.initializer = layer_->has_init() ? Constant(0) : std::move(standard);
  return bias;
}

}  // namespace reprise
