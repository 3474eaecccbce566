#include "core/schedule/schedule.h"

#include <utility>

#include "core/schedule/policies.h"

namespace reprise {

std::vector<v1::ParameterGroup> EffectiveGroups(const v1::OptimizerSpec& optimizer) {
  std::vector<v1::ParameterGroup> groups(optimizer.groups().begin(), optimizer.groups().end());
  groups.emplace_back();
  for (v1::ParameterGroup& group : groups) {
    if (!group.has_algorithm()) *group.mutable_algorithm() = optimizer.algorithm();
    if (!group.has_schedule()) *group.mutable_schedule() = optimizer.schedule();
    if (!group.has_lr()) group.set_lr(optimizer.lr());
    if (!group.has_weight_decay()) group.set_weight_decay(optimizer.weight_decay());
    if (!group.has_decoupled_decay()) group.set_decoupled_decay(optimizer.decoupled_decay());
    if (!group.has_l1()) group.set_l1(optimizer.l1());
    if (!group.has_l2()) group.set_l2(optimizer.l2());
  }
  return groups;
}

// The plain policy that governs a step, once the composites around it are taken apart.
struct Schedule::Place {
  const v1::Schedule* policy;
  PolicyInput at;
  double scale = 1;
  int64_t segment_start = 0;
};

Schedule::Schedule(v1::Schedule spec, double lr, int64_t steps_per_epoch)
    : spec_(std::move(spec)), lr_(lr), steps_per_epoch_(steps_per_epoch) {}

Schedule::Place Schedule::PlaceOf(int64_t step) const {
  const bool per_epoch = spec_.per() == v1::Schedule::PER_EPOCH;
  Place place{.policy = &spec_,
              .at = {.i = per_epoch ? (step - 1) / steps_per_epoch_ : step,
                     .first = per_epoch ? 0 : 1,
                     .skipped = 0,
                     .steps_per_epoch = steps_per_epoch_,
                     .lr = lr_}};
  while (place.policy->has_composite()) {
    const auto& segments = place.policy->composite().segments();
    auto segment = segments.begin();
    int64_t start = 0;
    while (segment + 1 != segments.end() &&
           place.at.i - place.at.first - start >= segment->steps()) {
      start += segment++->steps();
    }
    place.policy = &segment->policy();
    place.scale *= segment->lr_scale();
    place.segment_start = std::max(place.segment_start, place.at.skipped + start);
    if (segment->restart()) {
      place.at.i -= start;
      place.at.skipped += start;
    }
  }
  return place;
}

double Schedule::Rate(int64_t step, const v1::ScheduleState& state) const {
  const Place place = PlaceOf(step);
  const bool current = state.segment_start() == place.segment_start;
  return lr_ * place.scale *
         Multiplier(*place.policy, place.at,
                    current ? state : v1::ScheduleState::default_instance());
}

void Schedule::OnEvaluation(int64_t step, int64_t stale, v1::ScheduleState& state) const {
  const Place place = PlaceOf(step);
  if (state.segment_start() != place.segment_start) {
    state.Clear();
    state.set_segment_start(place.segment_start);
  }
  Adapt(*place.policy, place.at, stale, state);
}

}  // namespace reprise
