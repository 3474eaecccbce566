#include "core/optim/rule.h"

namespace reprise {
namespace {

struct PlainSgd {
  static constexpr std::array<std::string_view, 0> kSlots{};

  PlainSgd(const v1::Sgd& /*spec*/, const Update& update) : lr(static_cast<float>(update.lr)) {}

  template <class T>
  T Step(const T& gradient, std::array<T, 0>& /*state*/) const {
    return gradient * lr;
  }

  float lr;
};

struct MomentumSgd {
  static constexpr std::array<std::string_view, 1> kSlots{"momentum_buffer"};

  MomentumSgd(const v1::Sgd& spec, const Update& update)
      : momentum(static_cast<float>(spec.momentum())),
        of_gradient(static_cast<float>(spec.nesterov() ? update.lr : 0)),
        of_velocity(static_cast<float>(update.lr * (spec.nesterov() ? spec.momentum() : 1))) {}

  template <class T>
  T Step(const T& gradient, std::array<T, 1>& state) const {
    auto& [velocity] = state;
    velocity = velocity * momentum + gradient;
    return gradient * of_gradient + velocity * of_velocity;
  }

  float momentum;
  float of_gradient;
  float of_velocity;
};

}  // namespace

std::unique_ptr<Algorithm> MakeSgd(const v1::Algorithm& spec) {
  return spec.sgd().momentum() > 0 ? FromRule<MomentumSgd>(spec.sgd())
                                   : FromRule<PlainSgd>(spec.sgd());
}

}  // namespace reprise
