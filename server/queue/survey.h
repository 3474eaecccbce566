#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reprise/v1/queue.pb.h"
#include "server/queue/policy.h"

namespace reprise {

// The room that a worker holds, from its start until its process has ended.
struct Grant {
  std::string token;
  Claim claim;
  int64_t preempted_by = 0;
  // The worker waits in a cluster's queue, and its run is still `queued` here.
  bool pending = false;
};

// The policy's view of one moment, and its decisions on the front of the queue.
struct QueueSurvey {
  std::vector<Claim> running;  // One for each grant.
  std::vector<Claim> ready;
  std::vector<Decision> decisions;  // One for each that is ready.
};

// Its cost does not grow with the queue.
QueueSurvey SurveyQueue(Connection& db, const Capacity& capacity, std::span<const Grant> grants);

// The answer to the call of the same name.
v1::ListQueueResponse ListQueue(Connection& db, const v1::ListQueueRequest& request,
                                const Capacity& capacity, std::span<const Grant> grants);

}  // namespace reprise
