#include "core/schedule/policies.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/error.h"

namespace reprise {
namespace {

double Ratio(int64_t a, int64_t b) { return static_cast<double>(a) / static_cast<double>(b); }

double Periods(int64_t i, int64_t length) { return static_cast<double>(std::div(i, length).quot); }

double Inverse(double gamma, double power, int64_t i) {
  return std::pow(1 + gamma * static_cast<double>(i), -power);
}

double Warmup(double start, int64_t length, int64_t i) {
  return i < length ? start + (1 - start) * Ratio(i, length) : 1;
}

double Poly(const v1::PolyPolicy& p, int64_t i) {
  return i < p.max_iter() ? std::pow(1 - Ratio(i, p.max_iter()), p.power()) : 0;
}

double Alter(const v1::AlterPolicy& p, int64_t i) {
  const int64_t r = i % (p.active_period() + p.inactive_period());
  return (p.active_first() ? r < p.active_period() : r >= p.inactive_period()) ? 1 : 0;
}

double Slope(const v1::SlopePolicy& p, int64_t i) {
  const double along = Ratio(i - p.num_iter_1(), p.num_iter_2() - p.num_iter_1());
  return std::lerp(p.multiplier_1(), p.multiplier_2(), std::clamp(along, 0.0, 1.0));
}

double PieceWarmup(const v1::PieceWarmupPolicy& p, int64_t i) {
  if (i < p.n1()) return p.m1();
  return i < p.n2() ? p.m2() : p.m3();
}

double Hill(const v1::HillPolicy& p, int64_t i) {
  if (i < p.num_iter()) return Warmup(p.start_multiplier(), p.num_iter(), i);
  return std::max(p.end_multiplier(), Inverse(p.gamma(), p.power(), i - p.num_iter()));
}

double Cyclical(const v1::CyclicalPolicy& p, const PolicyInput& at) {
  const int64_t cycle = at.i / p.stepsize() / 2;
  const double x = std::abs(Ratio(at.i, p.stepsize()) - static_cast<double>(2 * cycle + 1));
  return 1 + (p.max_lr() / at.lr - 1) * std::max(0.0, 1 - x) * std::pow(p.decay(), cycle);
}

// The run's length in what the schedule counts.
int64_t RunLength(const v1::CosinePolicy& p, const PolicyInput& at) {
  const int64_t steps = p.has_run_steps() ? p.run_steps() : p.run_epochs() * at.steps_per_epoch;
  return at.first == 1 ? steps : (steps + at.steps_per_epoch - 1) / at.steps_per_epoch;
}

double Cosine(const v1::CosinePolicy& p, const PolicyInput& at) {
  const auto wave = [&](double along) {
    return p.min() + (p.max() - p.min()) * (1 + std::cos(std::numbers::pi * along)) / 2;
  };
  if (!p.has_period()) {
    const int64_t length = std::max<int64_t>(1, RunLength(p, at) - at.skipped);
    return wave(Ratio(std::min(at.i - at.first, length), length));
  }
  if (p.t_mult() == 1) {
    return std::pow(p.lr_shrink(), Periods(at.i, p.period())) *
           wave(Ratio(at.i % p.period(), p.period()));
  }
  const double periods = Ratio(at.i, p.period());
  const auto start = [&](double k) { return (std::pow(p.t_mult(), k) - 1) / (p.t_mult() - 1); };
  double cycle = std::round(std::log1p(periods * (p.t_mult() - 1)) / std::log(p.t_mult()));
  if (start(cycle) > periods) --cycle;
  return std::pow(p.lr_shrink(), cycle) *
         wave((periods - start(cycle)) / std::pow(p.t_mult(), cycle));
}

double NoamDelta(const v1::NoamPolicy& p, const v1::ScheduleState& state) {
  return std::min(std::pow(2, state.changes()), static_cast<double>(p.max_delta()));
}

double NoamCount(const v1::NoamPolicy& p, const PolicyInput& at, const v1::ScheduleState& state) {
  const int64_t since = at.i - at.first + 1 - state.changed_at();
  return state.count_then() + NoamDelta(p, state) * static_cast<double>(since);
}

double Noam(const v1::NoamPolicy& p, const PolicyInput& at, const v1::ScheduleState& state) {
  const double n = NoamCount(p, at, state);
  return std::min(1 / std::sqrt(n), n * std::pow(p.warmup(), -1.5)) / std::sqrt(p.d_model());
}

}  // namespace

double Multiplier(const v1::Schedule& policy, const PolicyInput& at,
                  const v1::ScheduleState& state) {
  const int64_t i = at.i;
  switch (policy.kind_case()) {
    case v1::Schedule::kFixed:
      return 1;
    case v1::Schedule::kStep:
      return std::pow(policy.step().gamma(), Periods(i, policy.step().stepsize()));
    case v1::Schedule::kExp:
      return std::pow(policy.exp().gamma(), i);
    case v1::Schedule::kInv:
      return Inverse(policy.inv().gamma(), policy.inv().power(), i);
    case v1::Schedule::kPoly:
      return Poly(policy.poly(), i);
    case v1::Schedule::kAlter:
      return Alter(policy.alter(), i);
    case v1::Schedule::kGate:
      return i < policy.gate().num_iter() ? policy.gate().multiplier_1()
                                          : policy.gate().multiplier_2();
    case v1::Schedule::kSlope:
      return Slope(policy.slope(), i);
    case v1::Schedule::kLinearWarmup:
      return Warmup(policy.linear_warmup().start_multiplier(), policy.linear_warmup().num_iter(),
                    i);
    case v1::Schedule::kConstantWarmup:
      return i < policy.constant_warmup().num_iter() ? policy.constant_warmup().multiplier() : 1;
    case v1::Schedule::kPieceWarmup:
      return PieceWarmup(policy.piece_warmup(), i);
    case v1::Schedule::kHill:
      return Hill(policy.hill(), i);
    case v1::Schedule::kCyclical:
      return Cyclical(policy.cyclical(), at);
    case v1::Schedule::kCosine:
      return Cosine(policy.cosine(), at);
    case v1::Schedule::kNoam:
      return Noam(policy.noam(), at, state);
    case v1::Schedule::kPlateau:
      return std::max(policy.plateau().min_multiplier(),
                      std::pow(policy.plateau().factor(), state.changes()));
    case v1::Schedule::kComposite:
    case v1::Schedule::KIND_NOT_SET:
      break;
  }
  throw Error(Code::kInternal, "the schedule was not resolved");
}

void Adapt(const v1::Schedule& policy, const PolicyInput& at, int64_t stale,
           v1::ScheduleState& state) {
  if (policy.noam().has_patience() && stale >= policy.noam().patience()) {
    state.set_count_then(NoamCount(policy.noam(), at, state));
    state.set_changed_at(at.i - at.first + 1);
    state.set_changes(state.changes() + 1);
  }
  if (policy.has_plateau()) {
    state.set_waited(stale == 0 ? 0 : state.waited() + 1);
    if (state.waited() >= policy.plateau().patience()) {
      state.set_changes(state.changes() + 1);
      state.set_waited(0);
    }
  }
}

}  // namespace reprise
