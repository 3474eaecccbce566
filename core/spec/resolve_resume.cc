#include <google/protobuf/util/field_mask_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>

#include "core/schedule/schedule.h"
#include "core/spec/fields.h"
#include "core/spec/resolve.h"

namespace reprise {
namespace {

// The keys that a resume may change: none of them alters a step that was already taken.
constexpr const char* kChangeable =
    "train.epochs,train.steps,train.early_stopping,train.goal,train.max_seconds,checkpoint,"
    "resources,data.train,data.validation,data.test";

// Whether no parameter would move again between these steps.
bool RateIsSpent(const v1::OptimizerSpec& optimizer, int64_t steps_per_epoch, int64_t first,
                 int64_t last) {
  return std::ranges::all_of(EffectiveGroups(optimizer), [&](const v1::ParameterGroup& group) {
    const Schedule schedule(group.schedule(), group.lr(), steps_per_epoch);
    // A rate that is 0 only in turns shows itself within this many samples.
    constexpr int64_t kSamples = 1009;
    const int64_t stride = std::max<int64_t>(1, (last - first) / kSamples);
    for (int64_t step = last; step >= first; step -= stride) {
      if (schedule.Rate(step, {}) > 0) return false;
    }
    return true;
  });
}

}  // namespace

v1::JobSpec ResolveResume(const v1::JobSpec& stored, v1::JobSpec changed,
                          const v1::SnapshotSummary& from, std::string_view run) {
  using google::protobuf::util::FieldMaskUtil;
  google::protobuf::FieldMask changeable;
  FieldMaskUtil::FromString(kChangeable, &changeable);
  FieldMaskUtil::MergeOptions replace;
  replace.set_replace_message_fields(true);
  replace.set_replace_repeated_fields(true);
  const auto with_changes_of = [&](const v1::JobSpec& source) {
    v1::JobSpec spec = stored;
    FieldMaskUtil::MergeMessageTo(source, changeable, replace, &spec);
    return spec;
  };

  if (!google::protobuf::util::MessageDifferencer::Equivalent(with_changes_of(changed), changed)) {
    throw Invalid(
        "a resume can change only the run's length, stopping rules, checkpoints, resources and "
        "data paths; for anything else use `reprise fork {} key=value`",
        run);
  }
  if (stored.data().train_size() != changed.data().train_size() ||
      stored.data().validation_size() != changed.data().validation_size() ||
      stored.data().test_size() != changed.data().test_size()) {
    throw KeyError("data", "a resume needs the same files, though they may have moved");
  }
  if (changed.train().has_steps() && changed.train().steps() == stored.train().steps() &&
      changed.train().epochs() != stored.train().epochs()) {
    throw KeyError("train.epochs", "run {} ends by train.steps; change that, or set it to null",
                   run);
  }
  const int threads = static_cast<int>(stored.resources().threads());
  v1::JobSpec spec = with_changes_of(Resolve(std::move(changed), threads));
  if (from.step() == 0) return spec;

  const int64_t before = TotalSteps(stored.train(), from.steps_per_epoch());
  const int64_t after = TotalSteps(spec.train(), from.steps_per_epoch());
  if (after != before && after <= from.step()) {
    throw KeyError("train", "run {} is already at step {} (epoch {}), so it cannot end at step {}",
                   run, from.step(), from.epoch(), after);
  }
  if (after > before && RateIsSpent(spec.optimizer(), from.steps_per_epoch(), before + 1, after)) {
    const bool steps = spec.train().has_steps();
    throw Error(Code::kFailedPrecondition,
                "the learning rate of run {0} is 0 after step {1}, so more steps would change "
                "nothing; start a new schedule with `reprise fork {0} --from latest {2}={3}`",
                run, before, steps ? "train.steps" : "train.epochs",
                steps ? after - before : spec.train().epochs() - before / from.steps_per_epoch());
  }
  return spec;
}

}  // namespace reprise
