#include "core/model/exported/network.h"

#include <ATen/Functions.h>
#include <fmt/ranges.h>

#include "core/base/text.h"
#include "core/model/exported/archive.h"
#include "core/model/exported/graph.h"
#include "core/model/layers/operations.h"

namespace reprise::exported {
namespace {

// Such as "batch × n × 4".
std::string ShapeText(at::IntArrayRef sizes) {
  std::string text = "batch";
  for (const int64_t size : sizes.slice(1)) text += size > 0 ? fmt::format(" × {}", size) : " × n";
  return text;
}

// As against a value an example. Throws for a value a node.
bool IsPerStep(const v1::Fitted& fitted) {
  if (fitted.extent() == v1::Fitted::EXTENT_NODE) throw Invalid("an exported model takes no trees");
  return fitted.extent() == v1::Fitted::EXTENT_STEP;
}

Parameter& AddParameter(const v1::ProgramTensor& tensor, Workshop& workshop) {
  Parameter& parameter = workshop.parameters.emplace_back();
  parameter.name = tensor.names(0);
  // A pattern may name it, or any module around it.
  for (const std::string& name : tensor.names()) {
    for (size_t end = 0; tensor.in_state_dict() && end != std::string::npos;) {
      parameter.aliases.push_back(name.substr(0, end = name.find('.', end + 1)));
    }
  }
  const std::vector<int64_t> shape(tensor.shape().begin(), tensor.shape().end());
  parameter.value = NewLastingTensor(
      shape, at::TensorOptions(workshop.device).dtype(TypeNumbered(tensor.type())));
  parameter.trainable = tensor.trainable();
  parameter.value.requires_grad_(tensor.trainable());
  workshop.outline.push_back(fmt::format("{} ({}): {}", fmt::join(tensor.names(), " = "),
                                         tensor.trainable() ? "weight" : "fixed", shape));
  return parameter;
}

}  // namespace

Network::Network(const v1::ModelSpec& spec, const v1::Preprocessing& preprocessing,
                 Workshop& workshop) {
  std::vector<Parameter*> tensors;
  for (const v1::ProgramTensor& tensor : preprocessing.program().tensors()) {
    tensors.push_back(&AddParameter(tensor, workshop));
  }
  graph_ = std::make_shared<Graph>(
      Graph::Compile(preprocessing.program(), std::move(tensors), workshop.device));
  std::vector<std::string> arguments;
  for (const GraphInput& input : graph_->inputs) {
    arguments.push_back(fmt::format("{}: {}", input.name, ShapeText(input.sizes)));
  }
  const std::string signature = fmt::format("forward({})", fmt::join(arguments, ", "));
  workshop.outline.insert(workshop.outline.begin(), signature);
  if (spec.inputs_size() != std::ssize(arguments)) {
    throw Invalid("model.inputs has {} inputs, but the exported model takes {}: {}",
                  spec.inputs_size(), arguments.size(), signature);
  }
  for (int i = 0; i < spec.inputs_size(); ++i) {
    const v1::Fitted& fitted = preprocessing.inputs(i);
    inputs_.push_back({fitted.name(), fitted.tokens(), IsPerStep(fitted),
                       spec.inputs(i).has_image(), spec.inputs(i).has_alphabet()});
  }
  for (const v1::Fitted& fitted : preprocessing.heads()) {
    heads_.push_back(
        {fitted.name(),
         fitted.vocabularies().empty() ? fitted.mean_size() : fitted.vocabularies(0).words_size(),
         IsPerStep(fitted)});
  }
}

at::Tensor Network::Argument(size_t position, const Flow& flow) const {
  const Port& input = inputs_[position];
  const GraphInput& wanted = graph_->inputs[position];
  at::Tensor x = input.image ? flow.values.movedim(-1, 1) : flow.values;
  const auto misfit = [&](std::string_view advice) {
    return Invalid("the input {} yields {} of {}, but the exported model takes {} of {} as {}{}",
                   Quoted(input.name), x.is_floating_point() ? "numbers" : "tokens",
                   ShapeText(x.sizes()), at::isFloatingType(wanted.type) ? "numbers" : "tokens",
                   ShapeText(wanted.sizes), Quoted(wanted.name), advice);
  };
  // Padding is zeros, as numbers and as tokens.
  if (input.alphabet && at::isFloatingType(wanted.type)) {
    x = at::one_hot(x.add(1), input.width + 1).slice(-1, 1).to(at::kFloat);
  }
  if (x.is_floating_point() != at::isFloatingType(wanted.type)) {
    throw misfit("; `ids`, `category` and `text` yield tokens");
  }
  if (!x.is_floating_point()) x = input.alphabet ? x.add(1) : x.clamp_min(0);

  at::DimVector sizes(wanted.sizes.begin(), wanted.sizes.end());
  sizes[0] = x.size(0);
  if (std::ssize(sizes) == x.dim()) {
    for (int64_t i = 1; i < x.dim(); ++i) sizes[i] = sizes[i] == 0 ? x.size(i) : sizes[i];
    if (input.per_step && sizes[1] > x.size(1) && (x.dim() == 2 || sizes[2] == x.size(2))) {
      at::DimVector padding(2 * (x.dim() - 1), 0);
      padding.back() = sizes[1] - x.size(1);
      x = at::constant_pad_nd(x, padding);
    }
    if (!x.sizes().equals(sizes)) {
      throw misfit(input.per_step ? "; make the length dynamic, or limit it" : "");
    }
  } else if (c10::multiply_integers(sizes) == x.numel()) {
    x = x.reshape(sizes);
  } else {
    throw misfit("");
  }
  return x.to(graph_->device, wanted.type);
}

at::Tensor Network::Result(const Port& head, const at::Tensor& output, int64_t rows) {
  const int64_t rank = head.per_step ? 3 : 2;
  const at::Tensor y = head.width == 1 && output.dim() == rank - 1 ? output.unsqueeze(-1) : output;
  if (y.dim() != rank || y.size(0) != rows || y.size(-1) != head.width || !y.is_floating_point()) {
    throw Invalid(
        "for {} rows the exported model yields {} of shape {}, but the head {} needs scores of "
        "shape [{}, {}{}]: one for each class or target",
        rows, c10::toString(output.scalar_type()), output.sizes().vec(), Quoted(head.name), rows,
        head.per_step ? "steps, " : "", head.width);
  }
  return y.to(at::kFloat);
}

std::vector<Flow> Network::Forward(std::span<const Flow> inputs, Pass& pass) const {
  std::vector<at::Tensor> arguments;
  arguments.reserve(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) arguments.push_back(Argument(i, inputs[i]));
  const std::vector<at::Tensor> outputs = graph_->Run(arguments, pass);
  if (outputs.size() < heads_.size()) {
    throw Invalid("model.heads has {} heads, but the exported model yields {} tensors",
                  heads_.size(), outputs.size());
  }
  std::vector<Flow> flows;
  for (size_t h = 0; h < heads_.size(); ++h) {
    Flow& flow = flows.emplace_back(Result(heads_[h], outputs[h], arguments[0].size(0)));
    // Its steps are those of the first input that has as many.
    for (size_t i = 0; heads_[h].per_step && flow.lengths.empty() && i < inputs.size(); ++i) {
      if (inputs_[i].per_step && arguments[i].dim() > 1 &&
          arguments[i].size(1) == flow.values.size(1)) {
        flow.lengths = LengthsOf(inputs[i]);
      }
    }
  }
  return flows;
}

}  // namespace reprise::exported
