#include "core/optim/rule.h"

namespace reprise {
namespace {

struct AdadeltaRule {
  static constexpr std::array<std::string_view, 2> kSlots{"square_avg", "acc_delta"};

  AdadeltaRule(const v1::Adadelta& spec, const Update& update)
      : lr(static_cast<float>(update.lr)),
        share(static_cast<float>(1 - spec.rho())),
        eps(static_cast<float>(spec.eps())) {}

  template <class T>
  T Step(const T& gradient, std::array<T, 2>& state) const {
    auto& [gradients, deltas] = state;
    gradients = gradients + (gradient * gradient - gradients) * share;
    const T delta = gradient * Sqrt((deltas + eps) / (gradients + eps));
    deltas = deltas + (delta * delta - deltas) * share;
    return delta * lr;
  }

  float lr;
  float share;
  float eps;
};

}  // namespace

std::unique_ptr<Algorithm> MakeAdadelta(const v1::Algorithm& spec) {
  return FromRule<AdadeltaRule>(spec.adadelta());
}

}  // namespace reprise
