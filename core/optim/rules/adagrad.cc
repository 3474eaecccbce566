#include "core/optim/rule.h"

namespace reprise {
namespace {

struct AdagradRule {
  static constexpr std::array<std::string_view, 1> kSlots{"sum"};

  AdagradRule(const v1::Adagrad& spec, const Update& update)
      : lr(static_cast<float>(update.lr)), root(spec.eps(), spec.eps_inside_root()) {}

  template <class T>
  T Step(const T& gradient, std::array<T, 1>& state) const {
    auto& [sum] = state;
    sum = sum + gradient * gradient;
    return gradient * lr / root(sum);
  }

  float lr;
  GuardedRoot root;
};

}  // namespace

std::unique_ptr<Algorithm> MakeAdagrad(const v1::Algorithm& spec) {
  return FromRule<AdagradRule>(spec.adagrad());
}

}  // namespace reprise
