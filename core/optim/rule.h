#pragma once

// Makes an Algorithm of a rule. A rule is written once, for a type T that is a float in the CPU's
// single vectorised pass and a whole tensor on any other device:
//
//   struct Rule {
//     static constexpr std::array<std::string_view, N> kSlots{...};
//     Rule(const Spec&, const Update&);
//     // Updates the state, and returns what to take off the weight.
//     template <class T> T Step(const T& gradient, std::array<T, N>& state) const;
//   };

#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>

#include <array>

#include "core/data/batch/tensors.h"
#include "core/kernels/cpu.h"
#include "core/kernels/math.h"
#include "core/optim/algorithm.h"

namespace reprise {

using kernels::Clamp;
using kernels::Max;
using kernels::Sqrt;
inline at::Tensor Sqrt(const at::Tensor& x) { return x.sqrt(); }
inline at::Tensor Max(const at::Tensor& a, const at::Tensor& b) { return a.maximum(b); }
inline at::Tensor Clamp(const at::Tensor& x, float low, float high) { return x.clamp(low, high); }

// √x + eps, or √(x + eps).
struct GuardedRoot {
  GuardedRoot(double eps, bool inside_root)
      : inside(inside_root ? static_cast<float>(eps) : 0),
        outside(static_cast<float>(eps) - inside) {}
  template <class T>
  T operator()(const T& x) const {
    return Sqrt(x + inside) + outside;
  }

  float inside;
  float outside;
};

template <class Rule, class Spec>
class RuleAlgorithm : public Algorithm {
 public:
  explicit RuleAlgorithm(Spec spec) : spec_(std::move(spec)) {}

  std::span<const std::string_view> slots() const override { return Rule::kSlots; }

  void Apply(const at::Tensor& weights, const Gradient& gradient, std::span<const at::Tensor> state,
             const Update& update, bool kernels) const override {
    const Rule rule(spec_, update);
    const auto step = [=]<class T>(const T& weight, const T& raw,
                                   std::array<T, kCount>& slots) -> T {
      return weight * update.shrink -
             rule.template Step<T>(raw * update.gradient_scale + weight * update.coupled_decay,
                                   slots);
    };
    kernels ? InOnePass(weights, gradient, state, step) : Plain(weights, gradient, state, step);
  }

 private:
  static constexpr size_t kCount = Rule::kSlots.size();

  static void Plain(const at::Tensor& weights, const Gradient& gradient,
                    std::span<const at::Tensor> state, auto step) {
    const at::Tensor& rows = gradient.rows;
    const auto read = [&](const at::Tensor& t) {
      return rows.defined() ? t.index_select(0, rows) : t;
    };
    const auto write = [&](const at::Tensor& to, const at::Tensor& values) {
      rows.defined() ? to.index_copy_(0, rows, values) : to.copy_(values);
    };
    std::array<at::Tensor, kCount> slots;
    std::ranges::transform(state, slots.begin(), read);
    write(weights, step(read(weights), gradient.values, slots));
    for (size_t k = 0; k < state.size(); ++k) write(state[k], slots.at(k));
  }

  static void InOnePass(const at::Tensor& weights, const Gradient& gradient,
                        std::span<const at::Tensor> state, auto step) {
    std::array<float*, kCount> stored{};
    std::ranges::transform(state, stored.begin(), Floats);
    const at::Tensor raw = gradient.values.contiguous();
    const auto element = [step, stored, w = Floats(weights), g = Floats(raw)](int64_t at,
                                                                              int64_t from) {
      [&]<size_t... k>(std::index_sequence<k...>) {
        std::array<float, kCount> slots{stored[k][at]...};
        w[at] = step(w[at], g[from], slots);
        ((stored[k][at] = slots[k]), ...);
      }(std::make_index_sequence<kCount>());
    };
    if (!gradient.rows.defined()) {
      return kernels::ForEachElement(weights.numel(), [=](int64_t i) { element(i, i); });
    }
    const int64_t width = weights.size(1);
    const std::span<const int64_t> rows = Integers(gradient.rows);
    kernels::ParallelFor(
        std::ssize(rows), width, [=, w = Floats(weights)](int64_t begin, int64_t end) {
          // The rows lie all over a table far larger than the cache.
          const int64_t ahead = 1 + 512 / (16 + width);
          for (int64_t i = begin - ahead; i < end; ++i) {
            if (i + ahead < end) {
              kernels::Prefetch(w + rows[i + ahead] * width, width * 4);
              for (float* slot : stored)
                kernels::Prefetch(slot + rows[i + ahead] * width, width * 4);
            }
            if (i < begin) continue;
            kernels::ForEachLane(
                width, [=, at = rows[i] * width](int64_t c) { element(at + c, i * width + c); });
          }
        });
  }

  Spec spec_;
};

template <class Rule, class Spec>
std::unique_ptr<Algorithm> FromRule(const Spec& spec) {
  return std::make_unique<RuleAlgorithm<Rule, Spec>>(spec);
}

}  // namespace reprise
