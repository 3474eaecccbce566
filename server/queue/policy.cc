#include "server/queue/policy.h"

#include <algorithm>
#include <iterator>

namespace reprise {
namespace {

using Claims = std::vector<Claim>;

Needs operator+(const Needs& a, const Needs& b) {
  return {a.jobs + b.jobs, a.cores + b.cores, a.memory_mb + b.memory_mb, a.gpus + b.gpus};
}

Needs Widest(const Needs& a, const Needs& b) {
  return {std::max(a.jobs, b.jobs), std::max(a.cores, b.cores), std::max(a.memory_mb, b.memory_mb),
          std::max(a.gpus, b.gpus)};
}

void InsertInTurn(Claims& claims, const Claim& claim) {
  claims.insert(std::ranges::upper_bound(claims, claim.turn, std::less(), &Claim::turn), claim);
}

bool HoldsGpu(const Claims& claims, int gpu) {
  return std::ranges::any_of(claims, [&](const Claim& claim) { return claim.gpu == gpu; });
}

class Planner {
 public:
  Planner(const Capacity& capacity, std::span<const Claim> running)
      : capacity_(capacity), present_(running.begin(), running.end()) {
    for (const Claim& claim : running) {
      if (!claim.leaving) InsertInTurn(staying_, claim);
    }
  }

  Decision Consider(Claim job) {
    if (capacity_.disk_is_full) return {.run_id = job.turn.run_id, .wait = Wait::kDisk};
    Decision decision{.run_id = job.turn.run_id};
    if (Shortage(job.needs, {}) != Wait::kNothing || job.gpu.value_or(-1) >= capacity_.gpus) {
      decision.wait = Wait::kCapacity;
      return decision;
    }
    decision.preempts = MakeRoom(job);
    decision.wait = Obstacle(job, staying_);
    if (decision.wait != Wait::kNothing) {
      if (decision.wait == Wait::kTurn && first_waiting_) decision.other = first_waiting_->run_id;
      Reserve(job);
      return decision;
    }
    if (NeedsOwnGpu(job)) {
      const std::optional<int> idle = FreeGpu(job, present_);
      if (!idle) decision.wait = Wait::kLeavers;
      job.gpu = decision.gpu = idle ? idle : FreeGpu(job, staying_);
    }
    if (Shortage(job.needs, Total(present_)) != Wait::kNothing) decision.wait = Wait::kLeavers;
    InsertInTurn(staying_, job);
    present_.push_back(job);
    return decision;
  }

 private:
  Wait Shortage(const Needs& needs, const Needs& taken) const {
    const Needs all = needs + taken;
    if (all.jobs > capacity_.jobs) return Wait::kJobs;
    if (needs.gpus > 0 && all.gpus > capacity_.gpus) return Wait::kGpu;
    if (all.cores > capacity_.cores) return Wait::kCores;
    return all.memory_mb > capacity_.memory_mb ? Wait::kMemory : Wait::kNothing;
  }

  // A cluster hands out its GPUs itself.
  bool NeedsOwnGpu(const Claim& job) const {
    return job.needs.gpus > 0 && capacity_.gpus != kUnlimited;
  }

  std::optional<int> FreeGpu(const Claim& job, const Claims& holders) const {
    for (int gpu = 0; gpu < capacity_.gpus; ++gpu) {
      if (job.gpu.value_or(gpu) == gpu && !HoldsGpu(holders, gpu) &&
          std::ranges::count(awaited_gpus_, gpu) == 0) {
        return gpu;
      }
    }
    return std::nullopt;
  }

  // What keeps the job from running beside these, which are in turn.
  Wait Obstacle(const Claim& job, const Claims& holders) const {
    if (const Wait wait = Shortage(job.needs, Total(holders)); wait != Wait::kNothing) return wait;
    if (NeedsOwnGpu(job) && !FreeGpu(job, holders)) return Wait::kGpu;
    if (!first_waiting_) return Wait::kNothing;
    const std::span passers(
        std::ranges::upper_bound(holders, *first_waiting_, std::less(), &Claim::turn),
        holders.end());
    const bool fits = Shortage(job.needs, Total(passers) + widest_waiting_) == Wait::kNothing;
    return fits ? Wait::kNothing : Wait::kTurn;
  }

  // Takes out of `staying_` the jobs that give way, and returns their ids.
  std::vector<int64_t> MakeRoom(const Claim& job) {
    const auto lower = std::ranges::partition_point(
        staying_, [&](const Claim& claim) { return claim.turn.priority >= job.turn.priority; });
    if (lower == staying_.end() || Obstacle(job, staying_) == Wait::kNothing) return {};
    Claims kept(staying_.begin(), lower);
    if (Obstacle(job, kept) != Wait::kNothing) return {};
    std::vector<int64_t> preempted;
    for (const Claim& other : std::span(lower, staying_.end())) {
      kept.push_back(other);
      if (Obstacle(job, kept) == Wait::kNothing) continue;
      kept.pop_back();
      preempted.push_back(other.turn.run_id);
    }
    staying_ = std::move(kept);
    return preempted;
  }

  void Reserve(const Claim& job) {
    if (!first_waiting_) first_waiting_ = job.turn;
    widest_waiting_ = Widest(widest_waiting_, job.needs);
    if (job.gpu) awaited_gpus_.push_back(*job.gpu);
  }

  Capacity capacity_;
  // Both take in each job that is given room. `staying_` is in turn, and lacks those that leave.
  Claims present_;
  Claims staying_;
  std::optional<Turn> first_waiting_;
  Needs widest_waiting_;
  std::vector<int> awaited_gpus_;
};

}  // namespace

Claim ClaimOf(const QueueRow& row, const Capacity& capacity) {
  Needs needs{.jobs = 1,
              .cores = std::min(row.threads, capacity.cores),
              .memory_mb = row.memory_mb,
              .gpus = row.gpus};
  if (needs.memory_mb == 0 && capacity.memory_mb != kUnlimited) {
    const int64_t share = capacity.memory_mb * needs.cores / capacity.cores;
    needs.memory_mb = std::clamp(2 * row.input_mb, share, capacity.memory_mb);
  }
  return {.turn = row.turn, .needs = needs, .gpu = row.gpu};
}

Needs Total(std::span<const Claim> claims) {
  Needs total;
  for (const Claim& claim : claims) total = total + claim.needs;
  return total;
}

std::vector<Decision> Decide(const Capacity& capacity, std::span<const Claim> running,
                             std::span<const Claim> queue) {
  Planner planner(capacity, running);
  std::vector<Decision> decisions;
  decisions.reserve(queue.size());
  for (const Claim& job : queue) decisions.push_back(planner.Consider(job));
  return decisions;
}

}  // namespace reprise
