#include <cmath>

#include "core/optim/rule.h"

namespace reprise {
namespace {

struct AdamRule {
  static constexpr std::array<std::string_view, 2> kSlots{"exp_avg", "exp_avg_sq"};

  AdamRule(const v1::Adam& spec, const Update& update)
      : share1(static_cast<float>(1 - spec.beta1())), share2(static_cast<float>(1 - spec.beta2())) {
    const double correction = std::sqrt(1 - std::pow(spec.beta2(), update.count));
    size = static_cast<float>(update.lr * correction / (1 - std::pow(spec.beta1(), update.count)));
    // Adam adds eps after correcting the second moment, and SparseAdam before.
    eps = static_cast<float>(spec.eps() * (update.sparse ? 1 : correction));
  }

  // A third slot is AMSGrad's largest second moment so far.
  template <class T, size_t kCount>
  T Step(const T& gradient, std::array<T, kCount>& state) const {
    state[0] = state[0] + (gradient - state[0]) * share1;
    state[1] = state[1] + (gradient * gradient - state[1]) * share2;
    if constexpr (kCount == 3) state[2] = Max(state[1], state[2]);
    return state[0] * size / (Sqrt(state[kCount - 1]) + eps);
  }

  float share1;
  float share2;
  float size;
  float eps;
};

struct AmsGradRule : AdamRule {
  static constexpr std::array<std::string_view, 3> kSlots{"exp_avg", "exp_avg_sq",
                                                          "max_exp_avg_sq"};
  using AdamRule::AdamRule;
};

}  // namespace

std::unique_ptr<Algorithm> MakeAdam(const v1::Algorithm& spec) {
  if (spec.has_amsgrad()) return FromRule<AmsGradRule>(spec.amsgrad());
  return FromRule<AdamRule>(spec.has_adamw() ? spec.adamw() : spec.adam());
}

}  // namespace reprise
