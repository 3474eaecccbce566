#include "client/output/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "client/output/format.h"
#include "client/output/terminal.h"
#include "common/text/run_state.h"

namespace reprise {
namespace {

constexpr int64_t kSpeedWindowMs = 10'000;

}  // namespace

ProgressBar::ProgressBar() : enabled_(TakesEscapes(STDERR_FILENO)) {}

void ProgressBar::NoteStep(int64_t step, int64_t time_ms) {
  if (!recent_.empty() && step == recent_.back().step) return;
  if (!recent_.empty() && step < recent_.back().step) ForgetSpeed();
  recent_.push_back({step, time_ms});
  while (recent_.size() > 2 && recent_[1].time_ms < time_ms - kSpeedWindowMs) recent_.pop_front();
}

std::string ProgressBar::Render(const v1::Run& run, size_t width) const {
  const int64_t total = run.plan().total_steps();
  if (run.state() != v1::RUN_STATE_RUNNING) return StateName(run.state());
  if (total == 0 || recent_.empty()) return "starting";
  const int64_t step = std::min(run.step(), total);
  const double share = static_cast<double>(step) / static_cast<double>(total);
  std::string text = fmt::format(" {:3}%  step {}/{}", static_cast<int>(100 * share), step, total);
  if (const int64_t elapsed = recent_.back().time_ms - recent_.front().time_ms; elapsed > 0) {
    const double speed = 1000.0 * static_cast<double>(recent_.back().step - recent_.front().step) /
                         static_cast<double>(elapsed);
    const double left = std::min(1000 * static_cast<double>(total - step) / speed, 1e15);
    text += fmt::format("  {:.{}f} steps/s  {} left", speed, speed < 100 ? 2 : 0,
                        FormatDuration(static_cast<int64_t>(left)));
  }
  // The last column stays free, or the terminal would wrap and the line could not be drawn over.
  text.resize(std::min(text.size(), width - 1));
  const size_t cells = std::min<size_t>(30, width - 1 - text.size());
  const auto full = static_cast<size_t>(share * static_cast<double>(cells));
  return fmt::format("{:█<{}}{:░<{}}{}", "", full, "", cells - full, text);
}

void ProgressBar::Draw(const v1::Run& run) {
  if (!enabled_ || AtRest(run.state())) return Clear();
  fmt::print(stderr, "\r{}\x1b[K", Render(run, SizeOf(STDERR_FILENO).columns));
  drawn_ = true;
}

void ProgressBar::Clear() {
  if (std::exchange(drawn_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace reprise
