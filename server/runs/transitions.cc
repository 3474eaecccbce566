#include "server/runs/transitions.h"

#include <spdlog/spdlog.h>

#include "common/os/clock.h"
#include "common/text/printable.h"
#include "common/text/run_state.h"
#include "server/store/event_table.h"

namespace reprise {
namespace {

bool IsLegal(const v1::Run& run, v1::RunState to) {
  switch (run.state()) {
    case v1::RUN_STATE_QUEUED:
      return to != v1::RUN_STATE_QUEUED && to != v1::RUN_STATE_STOPPING &&
             to != v1::RUN_STATE_SUCCEEDED;
    case v1::RUN_STATE_RUNNING:
      return to != v1::RUN_STATE_RUNNING;
    case v1::RUN_STATE_STOPPING:
      return AtRest(to);
    default:
      return to == (run.outside() ? v1::RUN_STATE_RUNNING : v1::RUN_STATE_QUEUED);
  }
}

}  // namespace

void Transition(Connection& db, RunRecord& record, v1::RunState to, std::string_view reason,
                std::optional<int64_t> time_ms) {
  constexpr size_t kLongestReason = 8 << 10;
  v1::Run& run = record.run;
  if (!IsLegal(run, to)) {
    throw Error(Code::kFailedPrecondition, "run {} is {}, so it cannot become {}", run.id(),
                StateName(run.state()), StateName(to));
  }
  run.set_state(to);
  run.set_reason(Shortened(PrintableLines(reason), kLongestReason));
  run.clear_error();
  run.clear_end_time_ms();
  if (to == v1::RUN_STATE_FAILED) run.set_error(run.reason());
  if (to == v1::RUN_STATE_RUNNING && !run.has_start_time_ms())
    run.set_start_time_ms(time_ms.value_or(NowMs()));
  if (AtRest(to)) run.set_end_time_ms(time_ms.value_or(NowMs()));
  SaveRun(db, record);
  if (AtRest(to)) db.NoteRest(run.id());
  const std::string line = fmt::format("{}: {}", StateName(to), run.reason());
  AppendLog(db, run.id(), line);
  spdlog::info("run {} {}", run.id(), line);
}

void RequireAtRest(const v1::Run& run, std::string_view action) {
  if (AtRest(run.state())) return;
  throw Error(Code::kFailedPrecondition,
              "run {0} is {1}, so it cannot be {2}; `reprise stop {0}` stops it", run.id(),
              StateName(run.state()), action);
}

void RequireTrainedHere(const v1::Run& run, std::string_view action) {
  if (!run.outside()) return;
  throw Error(Code::kFailedPrecondition,
              "run {} is trained elsewhere, so it cannot be {} from here", run.id(), action);
}

}  // namespace reprise
