#include "client/output/sweep_view.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "client/output/format.h"
#include "client/output/terminal.h"
#include "common/text/counted.h"
#include "common/text/printable.h"
#include "common/text/run_state.h"

namespace reprise {
namespace {

std::vector<std::string> WithKeys(std::vector<std::string> columns, const v1::SweepPlan& plan) {
  for (const v1::SweepParameter& parameter : plan.parameters()) columns.push_back(parameter.key());
  return columns;
}

std::vector<Cell> WithValues(std::vector<Cell> cells, const v1::Trial& trial) {
  for (const v1::Cell& value : trial.values()) cells.push_back(Cell::Of({}, value));
  return cells;
}

Cell ValueCell(const v1::Trial& trial) {
  return trial.has_value() ? Cell::Figure(trial.value()) : Cell();
}

std::string DescribeCounts(const v1::Sweep::Counts& counts) {
  std::vector<std::string> parts;
  for (const auto& [count, word] : {std::pair(counts.running(), "running"),
                                    {counts.queued(), "queued"},
                                    {counts.succeeded(), "succeeded"},
                                    {counts.paused(), "paused"},
                                    {counts.stopped(), "stopped"},
                                    {counts.failed(), "failed"}}) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, word));
  }
  return parts.empty() ? "its trials are deleted" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string DescribeLeader(const v1::Sweep& sweep) {
  const v1::Trial& best = sweep.best();
  std::string line = fmt::format("best: run {}  {} {}", best.run_id(), sweep.plan().metric(),
                                 FormatFigure(best.value()));
  for (int i = 0; i < best.values_size(); ++i) {
    line += fmt::format("  {}={}", sweep.plan().parameters(i).key(),
                        Cell::Of({}, best.values(i)).shown);
  }
  return Printable(line);
}

}  // namespace

std::string TrialState(const v1::Trial& trial) {
  return trial.paused() ? "paused" : StateName(trial.state());
}

OutputTable PreviewTable(const v1::SweepPlan& plan, const Trials& trials) {
  OutputTable table(WithKeys({"trial"}, plan));
  for (const v1::Trial& trial : trials)
    table.AddRow(WithValues({Cell::Integer(trial.number())}, trial));
  return table;
}

OutputTable LeaderboardTable(const v1::Sweep& sweep, const Trials& trials) {
  OutputTable table(WithKeys({"rank", "id", "state", "step", sweep.plan().metric()}, sweep.plan()));
  for (const v1::Trial& trial : trials) {
    table.AddRow(WithValues(
        {trial.has_rank() ? Cell::Integer(trial.rank()) : Cell(), Cell::Integer(trial.run_id()),
         Cell::Text(TrialState(trial)), Cell::Integer(trial.step()), ValueCell(trial)},
        trial));
  }
  return table;
}

OutputTable SweepTable(std::span<const v1::Sweep> sweeps) {
  OutputTable table({"id", "name", "state", "metric", "best", "best_run", "trials", "created"});
  for (const v1::Sweep& sweep : sweeps) {
    table.AddRow(
        {Cell::Integer(sweep.id()), Cell::Text(sweep.name(), 30),
         Cell::Text(StateName(sweep.state())), Cell::Text(sweep.plan().metric()),
         ValueCell(sweep.best()), sweep.has_best() ? Cell::Integer(sweep.best().run_id()) : Cell(),
         Cell::Text(DescribeCounts(sweep.counts()), 100), Cell::Time(sweep.create_time_ms())});
  }
  return table;
}

std::string DescribePlan(const v1::SweepPlan& plan) {
  std::string text =
      fmt::format("{}, ranked by {}", Counted(plan.trials(), "trial"), Printable(plan.metric()));
  if (!plan.has_asha()) return text;
  std::vector<std::string> shares;
  for (int64_t left = plan.asha().rungs(); left > 0; --left)
    shares.push_back(fmt::format("1/{}", std::pow(plan.asha().reduction(), left)));
  return fmt::format("{}; 1 in {} goes on at {} of the way", text, plan.asha().reduction(),
                     fmt::join(shares, ", then "));
}

std::string DescribeProgress(const v1::Sweep& sweep) {
  std::string text = fmt::format("sweep {} {}: {}", sweep.id(), StateName(sweep.state()),
                                 DescribeCounts(sweep.counts()));
  if (sweep.saved_steps() > 0 && AtRest(sweep.state())) {
    text += fmt::format("; pausing saved {} of {} steps", FormatCount(sweep.saved_steps()),
                        FormatCount(sweep.steps() + sweep.saved_steps()));
  }
  return text;
}

void SweepView::Show(const v1::GetSweepResponse& now) {
  const v1::Sweep& sweep = now.sweep();
  const OutputTable table = LeaderboardTable(sweep, now.trials());
  std::string frame;
  if (const size_t drawn = std::exchange(drawn_lines_, 0))
    frame = fmt::format("\x1b[{}F\x1b[J", drawn);
  if (AtRest(sweep.state())) {
    fmt::print(stderr, "{}", frame);
    fmt::print(lines_, "{}{}\n", table.ToText(), DescribeProgress(sweep));
  } else if (TakesEscapes(STDERR_FILENO)) {
    // A line that wrapped or scrolled away could not be drawn over.
    const TerminalSize size = SizeOf(STDERR_FILENO);
    const std::string text = DescribeProgress(sweep) + "\n" + table.ToText(size.columns - 1);
    for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
      if (drawn_lines_ + 1 >= size.rows) break;
      frame += fmt::format("{:.{}}\n", line, size.columns - 1);
      ++drawn_lines_;
    }
    fmt::print(stderr, "{}", frame);
  } else if (sweep.has_best() && leader_ != sweep.best().run_id()) {
    leader_ = sweep.best().run_id();
    fmt::print(lines_, "{}\n", DescribeLeader(sweep));
  }
}

}  // namespace reprise
