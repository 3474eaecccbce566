#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "common/text/counted.h"
#include "common/text/printable.h"
#include "common/text/run_state.h"
#include "server/db/disk.h"
#include "server/queue/survey.h"
#include "server/runs/page.h"

namespace reprise {
namespace {

double GiB(int64_t memory_mb) { return static_cast<double>(memory_mb) / 1024; }

template <class Source>
v1::Amounts AmountsOf(const Source& source) {
  v1::Amounts amounts;
  if (source.jobs != kUnlimited) amounts.set_jobs(source.jobs);
  if (source.cores != kUnlimited) amounts.set_cores(source.cores);
  if (source.memory_mb != kUnlimited) amounts.set_memory_gb(GiB(source.memory_mb));
  if (source.gpus != kUnlimited) amounts.set_gpus(source.gpus);
  return amounts;
}

std::string Explain(const Decision& decision, const Claim& job, const Capacity& capacity,
                    const Needs& used) {
  switch (decision.wait) {
    case Wait::kNothing:
      return "is about to start";
    case Wait::kJobs:
      return fmt::format("the server submits at most {} at once", capacity.jobs);
    case Wait::kCores:
      return fmt::format("needs {}; {} of {} free", Counted(job.needs.cores, "core"),
                         capacity.cores - used.cores, capacity.cores);
    case Wait::kMemory:
      return fmt::format("needs {:.1f} GiB; {:.1f} of {:.1f} free", GiB(job.needs.memory_mb),
                         GiB(capacity.memory_mb - used.memory_mb), GiB(capacity.memory_mb));
    case Wait::kGpu:
      if (job.gpu) return fmt::format("needs GPU {}", *job.gpu);
      return fmt::format("needs a GPU; {} of {} free", capacity.gpus - used.gpus, capacity.gpus);
    case Wait::kTurn:
      return fmt::format("would hold up run {}", decision.other);
    case Wait::kLeavers:
      return "starts once other runs have stored their snapshots";
    case Wait::kDisk:
      return DiskFull().what();
    case Wait::kCapacity:
      break;
  }
  return "needs more memory or GPUs than this server has";
}

std::string ExplainHold(Connection& db, const v1::Run& run) {
  std::vector<std::string> awaited;
  for (const int64_t id : run.after())
    awaited.push_back(fmt::format("{} ({})", id, StateName(StateOf(db, id))));
  return Shortened(fmt::format("waits for run {}", fmt::join(awaited, ", ")), 200);
}

v1::QueueEntry EntryOf(const v1::Run& run, const Claim& claim) {
  v1::QueueEntry entry;
  entry.set_run_id(run.id());
  entry.set_name(Shortened(run.name(), 250));
  entry.set_state(run.state());
  entry.set_priority(claim.turn.priority);
  *entry.mutable_needs() = AmountsOf(claim.needs);
  if (claim.gpu) entry.set_gpu(*claim.gpu);
  entry.set_queue_time_ms(claim.turn.queue_time_ms);
  return entry;
}

void AddRunning(Connection& db, const QueueSurvey& survey, std::span<const Grant> grants,
                v1::ListQueueResponse& response) {
  std::vector<size_t> order(grants.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::less(), [&](size_t i) { return survey.running[i].turn; });
  for (const size_t i : order) {
    const auto attempt = FindLiveAttempt(db, grants[i].token);
    if (!attempt) continue;
    v1::QueueEntry& entry = *response.add_entries() =
        EntryOf(LoadRun(db, attempt->run).run, survey.running[i]);
    if (grants[i].preempted_by != 0)
      entry.set_reason(fmt::format("gives way to run {}", grants[i].preempted_by));
  }
}

// The last entry of a page.
struct Bookmark {
  std::optional<Turn> turn;
  int64_t position = 0;
};

Bookmark BookmarkOf(const std::string& token) {
  if (token.empty()) return {};
  const std::vector<std::string> parts = absl::StrSplit(token, ' ');
  std::array<int64_t, 4> numbers{};
  if (parts.size() != numbers.size()) throw BadPageToken(token);
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!absl::SimpleAtoi(parts[i], &numbers[i])) throw BadPageToken(token);
  }
  if (numbers[3] > kUnlimited) throw BadPageToken(token);
  return {Turn{numbers[0], numbers[1], numbers[2]}, numbers[3]};
}

}  // namespace

v1::ListQueueResponse ListQueue(Connection& db, const v1::ListQueueRequest& request,
                                const Capacity& capacity, std::span<const Grant> grants) {
  const int64_t page_size = PageSize(request);
  auto [last, position] = BookmarkOf(request.page_token());
  const QueueSurvey survey = SurveyQueue(db, capacity, grants);
  const Needs used = Total(survey.running);
  v1::ListQueueResponse response;
  *response.mutable_capacity() = AmountsOf(capacity);
  *response.mutable_used() = AmountsOf(used);
  response.set_queued_runs(CountRuns(db, v1::RUN_STATE_QUEUED));
  if (!last) AddRunning(db, survey, grants, response);

  const std::vector<QueueRow> rows = QueuedRuns(db, last, page_size + 1);
  for (const QueueRow& row : std::span(rows).first(std::min<size_t>(rows.size(), page_size))) {
    const v1::Run run = LoadRun(db, row.turn.run_id).run;
    const Claim claim = ClaimOf(row, capacity);
    v1::QueueEntry& entry = *response.add_entries() = EntryOf(run, claim);
    entry.set_position(++position);
    const auto decision = std::ranges::find(survey.decisions, run.id(), &Decision::run_id);
    const auto is_its_job = [&](const Grant& grant) {
      return grant.pending && grant.claim.turn.run_id == run.id();
    };
    if (std::ranges::any_of(grants, is_its_job)) {
      entry.set_reason(Shortened(run.reason(), 200));
    } else if (decision != survey.decisions.end()) {
      entry.set_reason(Explain(*decision, claim, capacity, used));
    } else {
      entry.set_reason(row.held ? ExplainHold(db, run) : "waits for its turn");
    }
  }
  if (std::ssize(rows) > page_size) {
    const Turn& turn = rows[page_size - 1].turn;
    response.set_next_page_token(
        fmt::format("{} {} {} {}", turn.priority, turn.queue_time_ms, turn.run_id, position));
  }
  return response;
}

}  // namespace reprise
