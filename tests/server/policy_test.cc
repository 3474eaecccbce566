#include "server/queue/policy.h"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "tests/support/property.h"

namespace reprise {
namespace {

Claim JobOf(int64_t id, int64_t cores, int64_t priority = 0, int64_t gpus = 0) {
  return {.turn = {priority, id, id}, .needs = {1, cores, 1, gpus}};
}

std::vector<Wait> Waits(const Capacity& capacity, const std::vector<Claim>& running,
                        const std::vector<Claim>& queue) {
  std::vector<Wait> waits;
  for (const Decision& decision : Decide(capacity, running, queue)) waits.push_back(decision.wait);
  return waits;
}

// A server that does as the policy says, and checks each of its decisions.
class Machine {
 public:
  Machine()
      : capacity_{.jobs = *rc::gen::element(int64_t{3}, kUnlimited, kUnlimited),
                  .cores = *rc::gen::inRange<int64_t>(1, 9),
                  .memory_mb = 16,
                  .gpus = *rc::gen::inRange<int64_t>(0, 4)} {}

  int64_t Submit(int64_t priority) {
    Claim job = JobOf(++last_id_, *rc::gen::inRange<int64_t>(1, capacity_.cores + 1), priority,
                      int64_t{capacity_.gpus > 0 && *rc::gen::arbitrary<bool>()});
    job.needs.memory_mb = *rc::gen::element(1, 1, 1, 4, 9, 16);
    if (job.needs.gpus > 0 && *rc::gen::inRange(0, 3) == 0)
      job.gpu = *rc::gen::inRange(0, static_cast<int>(capacity_.gpus));
    queue_.push_back(asked_[last_id_] = job);
    return last_id_;
  }

  // One that was preempted is queued again.
  void End(size_t index) {
    if (running_[index].leaving) queue_.push_back(asked_[running_[index].turn.run_id]);
    running_.erase(running_.begin() + static_cast<std::ptrdiff_t>(index));
  }

  // Returns the ids of the jobs for which others were preempted.
  std::set<int64_t> Dispatch() {
    std::ranges::sort(queue_, std::less(), &Claim::turn);
    const std::vector<Decision> decisions = Decide(capacity_, running_, queue_);
    std::set<int64_t> preemptors;
    const std::vector<Claim> before = std::exchange(queue_, {});
    for (size_t i = 0; i < before.size(); ++i) {
      Claim job = before[i];
      for (const int64_t id : decisions[i].preempts) {
        Claim& victim = *std::ranges::find(running_, id, IdOf);
        RC_ASSERT(victim.turn.priority < job.turn.priority && !victim.leaving);
        victim.leaving = true;
        preemptors.insert(IdOf(job));
      }
      RC_ASSERT(decisions[i].wait != Wait::kCapacity);
      if (decisions[i].wait != Wait::kNothing) {
        queue_.push_back(job);
        continue;
      }
      RC_ASSERT(decisions[i].gpu.has_value() == (job.needs.gpus > 0));
      RC_ASSERT(!job.gpu || job.gpu == decisions[i].gpu);
      job.gpu = decisions[i].gpu;
      running_.push_back(job);
    }
    Check();
    return preemptors;
  }

  bool Runs(int64_t id) const { return std::ranges::count(running_, id, IdOf) > 0; }
  const std::vector<Claim>& running() const { return running_; }
  const std::vector<Claim>& queue() const { return queue_; }
  static int64_t IdOf(const Claim& claim) { return claim.turn.run_id; }

 private:
  void Check() const {
    const Needs used = Total(running_);
    RC_ASSERT(used.jobs <= capacity_.jobs && used.cores <= capacity_.cores);
    RC_ASSERT(used.memory_mb <= capacity_.memory_mb && used.gpus <= capacity_.gpus);
    std::set<int> gpus;
    for (const Claim& job : running_) {
      if (job.gpu) RC_ASSERT(*job.gpu < capacity_.gpus && gpus.insert(*job.gpu).second);
    }
    RC_ASSERT(queue_.empty() || !running_.empty());
  }

  Capacity capacity_;
  int64_t last_id_ = 0;
  std::map<int64_t, Claim> asked_;
  std::vector<Claim> running_;
  std::vector<Claim> queue_;
};

TEST(Policy, NeverOversubscribesAndNeverPreemptsInVain) {
  EXPECT_TRUE(Holds(200, [] {
    Machine machine;
    for (int round = 0; round < 25; ++round) {
      if (!machine.running().empty() && *rc::gen::inRange(0, 3) == 0) {
        machine.End(*rc::gen::inRange<size_t>(0, machine.running().size()));
      } else {
        machine.Submit(*rc::gen::inRange(-1, 3));
      }
      const std::set<int64_t> preemptors = machine.Dispatch();
      RC_ASSERT(machine.Dispatch().empty());
      for (size_t i = machine.running().size(); i-- > 0;) {
        if (machine.running()[i].leaving) machine.End(i);
      }
      machine.Dispatch();
      for (const int64_t id : preemptors) RC_ASSERT(machine.Runs(id));
    }
  }));
}

TEST(Policy, TheFirstToWaitStartsOnceThoseBeforeItEndThoughLaterOnesNeverDo) {
  EXPECT_TRUE(Holds(300, [] {
    Machine machine;
    while (machine.queue().empty()) {
      machine.Submit(0);
      machine.Dispatch();
    }
    const int64_t first = Machine::IdOf(machine.queue()[0]);
    for (int64_t earlier = 1; earlier < first && !machine.Runs(first); ++earlier) {
      for (int i = 0; i < 4; ++i) machine.Submit(0);
      machine.Dispatch();
      machine.End(0);
      machine.Dispatch();
    }
    RC_ASSERT(machine.Runs(first));
  }));
}

TEST(Policy, PreemptsTheLowestAndLatestAndNoMoreThanItNeeds) {
  const std::vector running = {JobOf(1, 1), JobOf(2, 2), JobOf(3, 1), JobOf(4, 1, -1)};
  const auto victims = [&](int64_t cores, int64_t priority) {
    return Decide({.cores = 5}, running, std::vector{JobOf(9, cores, priority)})[0].preempts;
  };
  EXPECT_THAT(victims(1, 1), testing::ElementsAre(4));
  EXPECT_THAT(victims(2, 1), testing::ElementsAre(3, 4));
  EXPECT_THAT(victims(3, 1), testing::ElementsAre(2, 4));
  EXPECT_THAT(victims(2, 0), testing::IsEmpty());
}

TEST(Policy, AJobWithoutAGpuPassesThoseThatWaitForOne) {
  Claim holder = JobOf(1, 1, 0, 1);
  holder.gpu = 0;
  EXPECT_THAT(Waits({.cores = 3, .gpus = 1}, {holder},
                    {JobOf(2, 1, 0, 1), JobOf(3, 1, 0, 1), JobOf(4, 2), JobOf(5, 1)}),
              testing::ElementsAre(Wait::kGpu, Wait::kGpu, Wait::kNothing, Wait::kCores));
}

TEST(Policy, OnAClusterOnlyTheNumberOfJobsCounts) {
  const std::vector queue = {JobOf(1, 900, 0, 1), JobOf(2, 900, 0, 1), JobOf(3, 1)};
  EXPECT_THAT(Waits({.jobs = 2}, {}, queue),
              testing::ElementsAre(Wait::kNothing, Wait::kNothing, Wait::kJobs));
  EXPECT_EQ(Decide({.jobs = 2}, {}, queue)[0].gpu, std::nullopt);
}

TEST(Policy, AServerThatHasShrunkIsNotBlockedByItsOldJobs) {
  const Capacity capacity{.cores = 2, .memory_mb = 1000, .gpus = 0};
  const auto claim = [&](const QueueRow& row) { return ClaimOf(row, capacity); };
  EXPECT_THAT(Waits(capacity, {},
                    {claim({.threads = 1, .gpus = 1}), claim({.threads = 1, .memory_mb = 1001}),
                     claim({.threads = 4}), claim({.threads = 1})}),
              testing::ElementsAre(Wait::kCapacity, Wait::kCapacity, Wait::kNothing, Wait::kCores));
}

TEST(Policy, AJobThatNamesNoMemoryGetsItsShareOrRoomForItsData) {
  const auto memory = [](int64_t input_mb) {
    return ClaimOf({.threads = 2, .input_mb = input_mb}, {.cores = 8, .memory_mb = 1000})
        .needs.memory_mb;
  };
  EXPECT_EQ(memory(10), 250);
  EXPECT_EQ(memory(200), 400);
  EXPECT_EQ(memory(900), 1000);
}

}  // namespace
}  // namespace reprise
