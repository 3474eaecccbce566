#include "server/queue/survey.h"

#include <algorithm>
#include <set>

#include "server/store/attempt_table.h"

namespace reprise {

QueueSurvey SurveyQueue(Connection& db, const Capacity& capacity, std::span<const Grant> grants) {
  // How far past the jobs that could run at once to look for one that may pass them.
  constexpr int64_t kLookahead = 100;
  QueueSurvey survey;
  std::set<int64_t> pending;
  for (const Grant& grant : grants) {
    Claim& claim = survey.running.emplace_back(grant.claim);
    const std::optional<QueueRow> row = LoadQueueRow(db, claim.turn.run_id);
    if (row) claim.turn = row->turn;
    if (grant.pending) pending.insert(claim.turn.run_id);
    const bool stays = row && (grant.pending ? row->state == v1::RUN_STATE_QUEUED
                                             : row->state == v1::RUN_STATE_RUNNING &&
                                                   FindLiveAttempt(db, grant.token));
    claim.leaving = grant.preempted_by != 0 || !stays;
  }
  for (const QueueRow& row : ReadyRuns(db, std::min(capacity.jobs, capacity.cores) + kLookahead)) {
    if (!pending.contains(row.turn.run_id)) survey.ready.push_back(ClaimOf(row, capacity));
  }
  survey.decisions = Decide(capacity, survey.running, survey.ready);
  return survey;
}

}  // namespace reprise
