#include <set>

#include "core/schedule/schedule.h"
#include "core/spec/fields.h"
#include "core/spec/resolve_parts.h"

namespace reprise {
namespace {

double DefaultDecay(const v1::Algorithm& algorithm) { return algorithm.has_adamw() ? 0.01 : 0; }

double DefaultRate(const v1::Algorithm& algorithm, const v1::Schedule& schedule) {
  if (schedule.has_noam() || algorithm.has_adadelta()) return 1;
  return algorithm.has_adagrad() || algorithm.has_rmsprop() ? 1e-2 : 1e-3;
}

void CheckPolicy(const v1::Schedule& policy, const std::string& key, double lr) {
  if (policy.has_slope() && policy.slope().num_iter_2() <= policy.slope().num_iter_1()) {
    throw KeyError(Subkey(key, "slope.num_iter_2"), "must be above num_iter_1");
  }
  if (policy.piece_warmup().n2() < policy.piece_warmup().n1()) {
    throw KeyError(Subkey(key, "piece_warmup.n2"), "must be at least n1");
  }
  if (policy.cosine().min() > policy.cosine().max()) {
    throw KeyError(Subkey(key, "cosine.min"), "must be at most `max`; both are multipliers");
  }
  if (policy.has_cyclical() && (lr == 0 || policy.cyclical().max_lr() < lr)) {
    throw KeyError(Subkey(key, "cyclical.max_lr"), "must be at least lr, and lr above 0");
  }
  const auto& segments = policy.composite().segments();
  for (int i = 0; i < segments.size(); ++i) {
    const std::string segment = Subkey(Subkey(key, "composite.segments"), i);
    if (i + 1 < segments.size() && !segments[i].has_steps()) {
      throw KeyError(segment, "needs `steps`; only the last segment runs on without");
    }
    if (segments[i].policy().per() == v1::Schedule::PER_EPOCH) {
      throw KeyError(Subkey(segment, "policy.per"), "belongs beside the outermost `composite`");
    }
  }
}

void NoteRunLength(v1::CosinePolicy& cosine, const v1::TrainSpec& train) {
  cosine.clear_run_length();
  if (cosine.has_period()) return;
  if (train.has_steps()) {
    cosine.set_run_steps(train.steps());
  } else {
    cosine.set_run_epochs(train.epochs());
  }
}

}  // namespace

void ResolveOptimizer(v1::OptimizerSpec& optimizer, const v1::TrainSpec& train) {
  if (!optimizer.has_algorithm()) optimizer.mutable_algorithm()->mutable_adam();
  if (!optimizer.has_schedule()) optimizer.mutable_schedule()->mutable_fixed();
  // A group inherits what the user gave, but not the defaults of another algorithm or schedule.
  const double rate = DefaultRate(optimizer.algorithm(), optimizer.schedule());
  const double decay = DefaultDecay(optimizer.algorithm());
  for (v1::ParameterGroup& group : *optimizer.mutable_groups()) {
    const v1::Algorithm& algorithm =
        group.has_algorithm() ? group.algorithm() : optimizer.algorithm();
    const double own_rate =
        DefaultRate(algorithm, group.has_schedule() ? group.schedule() : optimizer.schedule());
    if (!optimizer.has_lr() && !group.has_lr() && own_rate != rate) group.set_lr(own_rate);
    if (!optimizer.has_weight_decay() && !group.has_weight_decay() &&
        DefaultDecay(algorithm) != decay) {
      group.set_weight_decay(DefaultDecay(algorithm));
    }
  }
  if (!optimizer.has_lr()) optimizer.set_lr(rate);
  if (!optimizer.has_weight_decay()) optimizer.set_weight_decay(decay);
  ForEach<v1::Sgd>(optimizer, "optimizer", [](const v1::Sgd& sgd, const std::string& key) {
    if (sgd.nesterov() && sgd.momentum() == 0) throw KeyError(key, "`nesterov` needs a `momentum`");
  });
  ForEach<v1::CosinePolicy>(optimizer, "", [&](v1::CosinePolicy& cosine, const std::string&) {
    NoteRunLength(cosine, train);
  });

  std::set<std::string> names;
  ForEach<v1::ParameterGroup>(optimizer, "optimizer", [&](auto& group, const std::string& key) {
    if (!group.has_name()) group.set_name(fmt::format("group{}", names.size() + 1));
    if (!names.insert(group.name()).second) throw KeyError(key, "its name is used twice");
  });
  std::vector<v1::ParameterGroup> groups = EffectiveGroups(optimizer);
  for (int i = 0; i < std::ssize(groups); ++i) {
    const bool own = i < optimizer.groups_size() && optimizer.groups(i).has_schedule();
    ForEach<v1::Schedule>(
        *groups[i].mutable_schedule(),
        own ? fmt::format("optimizer.groups.{}.schedule", i) : "optimizer.schedule",
        [&](const auto& policy, const auto& key) { CheckPolicy(policy, key, groups[i].lr()); });
  }
}

}  // namespace reprise
