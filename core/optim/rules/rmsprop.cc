#include "core/optim/rule.h"

namespace reprise {
namespace {

struct RmsPropRule {
  static constexpr std::array<std::string_view, 1> kSlots{"square_avg"};

  RmsPropRule(const v1::RmsProp& spec, const Update& update)
      : lr(static_cast<float>(update.lr)),
        share(static_cast<float>(1 - spec.alpha())),
        clip(spec.has_clip() ? static_cast<float>(spec.clip()) : INFINITY),
        root(spec.eps(), spec.eps_inside_root()) {}

  template <class T>
  T Step(const T& gradient, std::array<T, 1>& state) const {
    auto& [squares] = state;
    squares = squares + (gradient * gradient - squares) * share;
    return Clamp(gradient, -clip, clip) * lr / root(squares);
  }

  float lr;
  float share;
  float clip;
  GuardedRoot root;
};

}  // namespace

std::unique_ptr<Algorithm> MakeRmsProp(const v1::Algorithm& spec) {
  return FromRule<RmsPropRule>(spec.rmsprop());
}

}  // namespace reprise
