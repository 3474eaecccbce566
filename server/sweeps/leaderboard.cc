#include "server/sweeps/leaderboard.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "server/query/row.h"
#include "server/runs/page.h"
#include "server/store/sweep_table.h"

namespace reprise {
namespace {

// Empty until some run has logged it.
std::vector<KeyColumn> MetricOf(Connection& db, const v1::Sweep& sweep) {
  const std::string& key = sweep.plan().metric();
  const bool bare = key.starts_with("val/") || key.starts_with("train/");
  const std::optional<KeyColumn> column = FindColumn(db, bare ? "metrics." + key : key);
  return column ? std::vector{*column} : std::vector<KeyColumn>();
}

std::optional<double> ValueIn(Connection& db, const std::vector<KeyColumn>& metric,
                              int64_t run_id) {
  const v1::Row row = ReadRow(db, run_id, metric);
  if (row.cells().empty() || !row.cells(0).has_number()) return std::nullopt;
  return row.cells(0).number();
}

void Tally(const v1::Trial& trial, v1::Sweep& sweep) {
  v1::Sweep::Counts& counts = *sweep.mutable_counts();
  sweep.set_steps(sweep.steps() + trial.step());
  if (trial.paused()) {
    counts.set_paused(counts.paused() + 1);
    sweep.set_saved_steps(sweep.saved_steps() + trial.total_steps() - trial.step());
    return;
  }
  switch (trial.state()) {
    case v1::RUN_STATE_QUEUED:
      return counts.set_queued(counts.queued() + 1);
    case v1::RUN_STATE_STOPPED:
      return counts.set_stopped(counts.stopped() + 1);
    case v1::RUN_STATE_SUCCEEDED:
      return counts.set_succeeded(counts.succeeded() + 1);
    case v1::RUN_STATE_FAILED:
      return counts.set_failed(counts.failed() + 1);
    default:
      return counts.set_running(counts.running() + 1);
  }
}

v1::RunState SweepState(const SweepRecord& record, const std::vector<v1::Trial>& trials) {
  const auto any = [&](v1::RunState state) {
    return std::ranges::count(trials, state, &v1::Trial::state) > 0;
  };
  if (any(v1::RUN_STATE_RUNNING) || any(v1::RUN_STATE_QUEUED)) {
    const bool begun = any(v1::RUN_STATE_RUNNING) || record.sweep.steps() > 0;
    return begun ? v1::RUN_STATE_RUNNING : v1::RUN_STATE_QUEUED;
  }
  if (any(v1::RUN_STATE_STOPPING))
    return record.stopped ? v1::RUN_STATE_STOPPING : v1::RUN_STATE_RUNNING;
  if (!record.stopped && any(v1::RUN_STATE_SUCCEEDED)) return v1::RUN_STATE_SUCCEEDED;
  const bool stopped = record.stopped || record.sweep.counts().stopped() > 0 || trials.empty();
  return stopped ? v1::RUN_STATE_STOPPED : v1::RUN_STATE_FAILED;
}

struct Leaderboard {
  v1::Sweep sweep;
  std::vector<v1::Trial> trials;
};

Leaderboard ReadLeaderboard(Connection& db, int64_t sweep_id) {
  SweepRecord record = LoadSweep(db, sweep_id);
  v1::Sweep& sweep = record.sweep;
  std::vector<v1::Trial> trials = LoadTrials(db, sweep_id);
  const std::vector<KeyColumn> metric = MetricOf(db, sweep);
  for (v1::Trial& trial : trials) {
    Tally(trial, sweep);
    if (trial.state() == v1::RUN_STATE_FAILED || trial.step() == 0) continue;
    if (const auto value = ValueIn(db, metric, trial.run_id())) trial.set_value(*value);
  }
  sweep.set_state(SweepState(record, trials));

  const auto is_ranked = [](const v1::Trial& trial) {
    return trial.has_value() && std::isfinite(trial.value());
  };
  std::ranges::stable_sort(trials, std::less(), [&](const v1::Trial& trial) {
    if (!is_ranked(trial)) return std::pair(trial.state() == v1::RUN_STATE_FAILED ? 2 : 1, 0.0);
    return std::pair(0, sweep.higher_is_better() ? -trial.value() : trial.value());
  });
  for (int64_t i = 0; i < std::ssize(trials) && is_ranked(trials[i]); ++i)
    trials[i].set_rank(i + 1);
  if (!trials.empty() && trials[0].has_rank()) *sweep.mutable_best() = trials[0];
  return {std::move(sweep), std::move(trials)};
}

}  // namespace

std::optional<double> ValueOf(Connection& db, const v1::Sweep& sweep, int64_t run_id) {
  return ValueIn(db, MetricOf(db, sweep), run_id);
}

v1::Sweep DescribeSweep(Connection& db, int64_t sweep_id) {
  return ReadLeaderboard(db, sweep_id).sweep;
}

v1::GetSweepResponse GetSweep(Connection& db, const v1::GetSweepRequest& request) {
  Leaderboard board = ReadLeaderboard(db, request.sweep());
  v1::GetSweepResponse response;
  *response.mutable_sweep() = std::move(board.sweep);
  response.set_next_page_token(FillPageByPosition(
      board.trials, request,
      [&](const v1::Trial& trial) { return (*response.add_trials() = trial).ByteSizeLong(); }));
  return response;
}

v1::ListSweepsResponse ListSweeps(Connection& db, const v1::ListSweepsRequest& request) {
  const Page page = PageOf(request);
  const int64_t before = page.key > 0 ? page.key : std::numeric_limits<int64_t>::max();
  v1::ListSweepsResponse response;
  const std::vector<int64_t> ids = SweepsBefore(db, before, page.size + 1);
  const size_t sent = FillPage(ids, page.size, [&](int64_t id) {
    v1::Sweep& sweep = *response.add_sweeps() = DescribeSweep(db, id);
    sweep.mutable_plan()->clear_spec();
    return sweep.ByteSizeLong();
  });
  if (sent < ids.size()) response.set_next_page_token(std::to_string(ids[sent - 1]));
  return response;
}

}  // namespace reprise
