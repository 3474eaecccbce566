#include "core/model/initializers.h"

#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>

#include <cmath>

namespace reprise {
namespace {

// The inputs of one output, and the outputs of one input.
double FanIn(const at::Tensor& w) { return static_cast<double>(w[0].numel()); }
double FanOut(const at::Tensor& w) { return static_cast<double>(w.select(1, 0).numel()); }

void Orthogonal(at::Tensor& weight, const at::Generator& generator) {
  const at::Tensor flat = weight.view({weight.size(0), -1}).normal_(0, 1, generator);
  const at::Tensor tall = flat.size(0) < flat.size(1) ? flat.t() : flat;
  const auto [q, r] = at::linalg_qr(tall);
  tall.copy_(q * r.diag().sign());
}

}  // namespace

Initializer Constant(double value) {
  return [=](at::Tensor& tensor, const at::Generator&) { tensor.fill_(value); };
}

Initializer Normal(double deviation) {
  return [=](at::Tensor& tensor, const at::Generator& g) { tensor.normal_(0, deviation, g); };
}

Initializer Uniform(double bound) {
  return [=](at::Tensor& tensor, const at::Generator& g) { tensor.uniform_(-bound, bound, g); };
}

Initializer UniformForFan(int64_t fan) { return Uniform(1 / std::sqrt(fan)); }

Initializer Xavier() {
  return [](at::Tensor& w, const at::Generator& g) {
    Uniform(std::sqrt(6 / (FanIn(w) + FanOut(w))))(w, g);
  };
}

Initializer Chosen(const v1::Init& init) {
  if (init.has_normal()) return Normal(init.normal());
  if (init.has_uniform()) return Uniform(init.uniform());
  if (init.has_constant()) return Constant(init.constant());
  if (init.has_xavier()) return Xavier();
  if (init.has_orthogonal()) return Orthogonal;
  return [](at::Tensor& w, const at::Generator& g) { Normal(std::sqrt(2 / FanIn(w)))(w, g); };
}

}  // namespace reprise
