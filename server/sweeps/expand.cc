#include "server/sweeps/expand.h"

#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "common/text/printable.h"
#include "core/base/text.h"
#include "core/spec/load.h"
#include "core/spec/metric_names.h"
#include "server/runs/submit.h"
#include "server/sweeps/dimension.h"

namespace reprise {
namespace {

// A setting for each dimension.
using Combination = std::vector<Setting>;

void CheckLimits(const v1::SweepPlan& plan) {
  constexpr int kMostParameters = 32;
  constexpr size_t kLargestPlan = 1 << 20;
  constexpr int64_t kMostRungs = 16;
  if (plan.parameters().empty() || plan.parameters_size() > kMostParameters) {
    throw Invalid("a sweep varies from 1 to {} keys, as in optimizer.lr='loguniform(1e-4,1e-1)'",
                  kMostParameters);
  }
  if (plan.ByteSizeLong() > kLargestPlan) {
    throw Invalid("the sweep takes {} bytes; the limit is {}", plan.ByteSizeLong(), kLargestPlan);
  }
  if (plan.has_trials() && (plan.trials() < 1 || plan.trials() > kMostTrials)) {
    throw Invalid("a sweep has from 1 to {} trials", kMostTrials);
  }
  const v1::Asha& asha = plan.asha();
  if (asha.reduction() < 2 || asha.reduction() > kMostRungs ||
      (asha.has_rungs() && (asha.rungs() < 1 || asha.rungs() > kMostRungs))) {
    throw Invalid("ASHA takes a reduction from 2 to {0}, and from 1 to {0} rungs", kMostRungs);
  }
  if (!plan.folder().starts_with('/')) throw Invalid("the sweep's folder must be absolute");
}

std::vector<Dimension> DimensionsOf(const v1::SweepPlan& plan) {
  std::vector<Dimension> dimensions;
  std::set<std::string> keys;
  // A key may lie inside what an earlier one sets.
  v1::JobSpec spec = plan.spec();
  for (const v1::SweepParameter& parameter : plan.parameters()) {
    for (const std::string& earlier : keys) {
      if (earlier == parameter.key() || earlier.starts_with(parameter.key() + ".")) {
        throw Invalid("{} would undo {}, which comes before it", Quoted(parameter.key()),
                      Quoted(earlier));
      }
    }
    keys.insert(parameter.key());
    const Setting any = dimensions.emplace_back(parameter, spec, plan.folder()).Draw(Random(0, ""));
    ApplyOverrides(spec, {&any.override, 1}, plan.folder());
  }
  return dimensions;
}

std::vector<std::string> OverridesIn(const Combination& combination) {
  std::vector<std::string> overrides;
  for (const Setting& setting : combination) overrides.push_back(setting.override);
  return overrides;
}

// 0 where a dimension is an interval. It stops counting past the most trials.
int64_t GridSize(const std::vector<Dimension>& dimensions) {
  int64_t size = 1;
  for (const Dimension& dimension : dimensions)
    size = std::min(size * std::ssize(dimension.choices()), kMostTrials + 1);
  return size;
}

// The last key varies fastest.
void ForEachInGrid(const std::vector<Dimension>& dimensions,
                   absl::FunctionRef<void(const Combination&)> take) {
  for (int64_t index = 0; index < GridSize(dimensions); ++index) {
    Combination combination(dimensions.size());
    for (size_t i = dimensions.size(), rest = index; i-- > 0;) {
      const std::vector<Setting>& choices = dimensions[i].choices();
      combination[i] = choices[rest % choices.size()];
      rest /= choices.size();
    }
    take(combination);
  }
}

// Each key has a stream of its own, so more keys or trials leave the draws of the others alone.
void ForEachDrawn(const std::vector<Dimension>& dimensions, const v1::SweepPlan& plan,
                  absl::FunctionRef<void(const Combination&)> take) {
  // An interval of whole numbers may hold fewer values than there are trials.
  const int64_t most_draws = 1000 + 30 * plan.trials();
  std::set<std::vector<std::string>> seen;
  for (int64_t draw = 0; draw < most_draws && std::ssize(seen) < plan.trials(); ++draw) {
    Combination combination;
    for (int i = 0; i < plan.parameters_size(); ++i)
      combination.push_back(
          dimensions[i].Draw(Random(plan.seed(), plan.parameters(i).key(), draw)));
    if (seen.insert(OverridesIn(combination)).second) take(combination);
  }
}

void CheckMetric(const v1::SweepPlan& plan, const v1::JobSpec& spec) {
  std::string_view name = plan.metric();
  for (const char* prefix : {"best.", "last.", "min.", "max."}) {
    if (absl::ConsumePrefix(&name, prefix)) break;
  }
  std::vector<std::string> names;
  if (spec.data().validation_fraction() > 0 || !spec.data().validation().empty())
    names = MetricNames("val", spec.model());
  if (!plan.metric().starts_with("best."))
    names.insert(names.end(), {"train/loss", "train/epoch_loss"});
  if (std::ranges::count(names, name) > 0) return;
  throw Invalid("the metric {} is not one by which this model can be ranked: {}",
                Quoted(plan.metric()), fmt::join(names, ", "));
}

// As many as leave the last rung a trial to promote, and the first an evaluation to judge by.
int64_t DefaultRungs(const Expansion& sweep) {
  const int64_t reduction = sweep.plan.asha().reduction();
  int64_t room = std::ssize(sweep.trials);
  const v1::TrainSpec& train = sweep.drafts[0].run.spec().train();
  if (!train.has_steps() && !train.has_evaluate_every()) room = std::min(room, train.epochs());
  if (train.has_steps() && train.has_evaluate_every())
    room = std::min(room, train.steps() / train.evaluate_every());
  int64_t rungs = 1;
  for (room /= reduction; room >= reduction; room /= reduction) ++rungs;
  return rungs;
}

void AddTrial(Expansion& sweep, const Combination& combination, const Capacity& capacity) {
  v1::Trial& trial = sweep.trials.emplace_back();
  trial.set_number(std::ssize(sweep.trials));
  for (const Setting& setting : combination) {
    v1::Cell& cell = *trial.add_values() = setting.cell;
    if (cell.has_text()) cell.set_text(Shortened(cell.text(), 1000));
  }
  const std::vector<std::string> overrides = OverridesIn(combination);
  try {
    v1::JobSpec spec = sweep.plan.spec();
    ApplyOverrides(spec, overrides, sweep.plan.folder());
    spec.set_name(fmt::format("{}-{}", spec.name(), trial.number()));
    const v1::JobSpec& resolved = sweep.drafts.emplace_back(DraftRun(spec, capacity)).run.spec();
    if (!sweep.plan.has_metric()) sweep.plan.set_metric(resolved.train().monitor());
    CheckMetric(sweep.plan, resolved);
  } catch (const Error& error) {
    throw Error(error.code(), "trial {} ({}): {}", trial.number(),
                Shortened(absl::StrJoin(overrides, " "), 300), error.what());
  }
}

}  // namespace

Expansion Expand(v1::SweepPlan plan, const Capacity& capacity) {
  constexpr size_t kMostBytes = 64 << 20;
  if (!plan.has_folder()) plan.set_folder("/");
  if (plan.spec().name().empty()) plan.mutable_spec()->set_name("sweep");
  CheckLimits(plan);
  const std::vector<Dimension> dimensions = DimensionsOf(plan);
  const int64_t grid = GridSize(dimensions);
  if (!plan.has_trials() && grid == 0) {
    throw Invalid("a random search needs a number of trials, as in --trials 64");
  }
  if (!plan.has_trials() && grid > kMostTrials) {
    throw Invalid("the grid has over {} trials; --trials draws some of them", kMostTrials);
  }
  Expansion sweep{.plan = plan};
  size_t bytes = 0;
  const auto add = [&](const Combination& combination) {
    AddTrial(sweep, combination, capacity);
    bytes += sweep.drafts.back().run.ByteSizeLong();
    if (bytes > kMostBytes) throw Invalid("the trials' specs take over {} MiB", kMostBytes >> 20);
  };
  if (grid > 0 && (!plan.has_trials() || grid <= plan.trials())) {
    ForEachInGrid(dimensions, add);
  } else {
    ForEachDrawn(dimensions, plan, add);
  }
  sweep.plan.set_trials(std::ssize(sweep.trials));
  if (plan.has_asha()) {
    sweep.plan.mutable_asha()->set_reduction(plan.asha().reduction());
    if (!plan.asha().has_rungs()) sweep.plan.mutable_asha()->set_rungs(DefaultRungs(sweep));
  }
  return sweep;
}

}  // namespace reprise
