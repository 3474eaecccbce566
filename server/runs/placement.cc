#include "server/runs/placement.h"

#include <set>

#include "server/runs/sources.h"
#include "server/runs/transitions.h"
#include "server/store/event_table.h"
#include "server/store/queue_table.h"

namespace reprise {
namespace {

// Whether there is anything to wait for. Throws where the wait would never end.
bool MustAwait(Connection& db, int64_t run_id, int64_t other_id) {
  const v1::RunState state = StateOf(db, FindRun(db, std::to_string(other_id)));
  if (WaitsFor(db, other_id, run_id)) {
    throw Invalid("run {} cannot come after run {}, since it would then wait for itself", run_id,
                  other_id);
  }
  if (state == v1::RUN_STATE_FAILED) {
    throw Error(
        Code::kFailedPrecondition,
        "run {0} has failed, so nothing can wait for it; `reprise resume {0}` tries it again",
        other_id);
  }
  return state != v1::RUN_STATE_SUCCEEDED;
}

void Release(Connection& db, RunRecord& record, int64_t succeeded_id) {
  v1::Run& run = record.run;
  try {
    TakePendingSource(db, run, succeeded_id);
  } catch (const Error& error) {
    if (error.code() != Code::kNotFound && error.code() != Code::kInvalidArgument) throw;
    return Transition(db, record, v1::RUN_STATE_FAILED, error.what());
  }
  run.mutable_after()->erase(std::ranges::find(run.after(), succeeded_id));
  SaveRun(db, record);
  AppendLog(db, run.id(), fmt::format("run {}, for which it waited, has succeeded", succeeded_id));
}

void SetPriority(v1::Run& run, int64_t priority) {
  constexpr int64_t kHighest = 1'000'000;
  if (priority < -kHighest || priority > kHighest) {
    throw Invalid("a priority is from {} to {}", -kHighest, kHighest);
  }
  run.set_priority(priority);
}

}  // namespace

void ChangePriority(Connection& db, v1::Run& run, int64_t priority) {
  SetPriority(run, priority);
  AppendLog(db, run.id(), fmt::format("its priority is now {}", priority));
}

void ApplyPlacement(Connection& db, v1::Run& run, const v1::Placement& placement, bool forget) {
  constexpr int kMostAwaited = 100;
  if (placement.has_priority()) SetPriority(run, placement.priority());
  if (placement.after_size() + (forget ? 0 : run.after_size()) > kMostAwaited) {
    throw Invalid("a run can wait for at most {} others", kMostAwaited);
  }
  std::set<int64_t> awaited;
  for (const std::string& reference : placement.after()) {
    if (const int64_t id = FindRun(db, reference); MustAwait(db, run.id(), id)) awaited.insert(id);
  }
  for (const int64_t id : run.after()) {
    try {
      if (!forget && MustAwait(db, run.id(), id)) awaited.insert(id);
    } catch (const Error& error) {
      throw Error(
          Code::kFailedPrecondition,
          "run {0} waits for run {1}, but {2}; `reprise resume {0} --no-after` does not wait",
          run.id(), id, error.what());
    }
    if (!awaited.contains(id)) TakePendingSource(db, run, id);
  }
  run.mutable_after()->Assign(awaited.begin(), awaited.end());
}

void SettleDependents(Connection& db, int64_t run_id) {
  const std::vector<int64_t> dependents = DependentsOf(db, run_id);
  if (dependents.empty()) return;
  const v1::Run awaited = LoadRun(db, run_id).run;
  const bool deleted = awaited.has_delete_time_ms();
  if (!deleted && awaited.state() == v1::RUN_STATE_STOPPED) return;
  for (const int64_t id : dependents) {
    RunRecord record = LoadRun(db, id);
    if (awaited.state() == v1::RUN_STATE_SUCCEEDED) {
      Release(db, record, run_id);
    } else {
      Transition(db, record, v1::RUN_STATE_FAILED,
                 fmt::format("run {}, for which it waited, {}", run_id,
                             deleted ? "is deleted" : "has failed"));
    }
  }
}

}  // namespace reprise
