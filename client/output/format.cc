#include "client/output/format.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <fmt/chrono.h>

#include <array>
#include <cmath>
#include <ctime>

#include "common/os/clock.h"
#include "common/text/printable.h"

namespace reprise {

std::string FormatFigure(double value) {
  if (std::isnan(value)) return "nan";
  if (std::abs(value) >= 999.95 && std::abs(value) < 1e9) return fmt::format("{:.0f}", value);
  return fmt::format("{:#.4g}", value);
}

std::string FormatFigures(const Figures& figures) {
  std::string text;
  for (const auto& [name, value] : figures) {
    text += fmt::format("{}{} {}", text.empty() ? "" : "  ", Printable(name), FormatFigure(value));
  }
  return text;
}

std::string FormatCount(int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string FormatBytes(int64_t bytes) {
  constexpr std::array kUnits = {"kB", "MB", "GB", "TB"};
  if (bytes < 1000) return fmt::format("{} B", bytes);
  double size = static_cast<double>(bytes) / 1000;
  size_t unit = 0;
  for (; size >= 999.95 && unit + 1 < kUnits.size(); ++unit) size /= 1000;
  return fmt::format("{:.1f} {}", size, kUnits.at(unit));
}

std::string FormatDuration(int64_t milliseconds) {
  const int64_t seconds = milliseconds / 1000;
  if (seconds < 60) return fmt::format("{}.{}s", seconds, std::abs(milliseconds % 1000 / 100));
  if (seconds < 3600) return fmt::format("{}m {:02}s", seconds / 60, seconds % 60);
  return fmt::format("{}h {:02}m", seconds / 3600, seconds / 60 % 60);
}

std::string FormatTime(int64_t unix_ms) {
  const std::time_t seconds = unix_ms / 1000;
  std::tm local{};
  localtime_r(&seconds, &local);
  return fmt::format("{:%F %T}", local);
}

std::string FormatSeconds(int64_t milliseconds) {
  return fmt::format("{}{}.{:03}", milliseconds < 0 ? "-" : "", std::abs(milliseconds / 1000),
                     std::abs(milliseconds % 1000));
}

std::string KindName(const v1::Key& key) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::Key::Kind_Name(key.kind()), "KIND_"));
}

std::string DescribeSnapshot(const v1::SnapshotSummary& summary) {
  const std::string figures = FormatFigures(Sorted(summary.metrics()));
  return fmt::format("step {}, epoch {}{}", summary.step(), summary.epoch(),
                     figures.empty() ? "" : " (" + figures + ")");
}

std::string DescribeEvent(const v1::Event& event) {
  if (event.has_log()) return PrintableLines(event.log());
  if (event.has_report()) {
    return fmt::format("report at step {}:\n{}", event.report().step(),
                       PrintableLines(absl::StripTrailingAsciiWhitespace(event.report().text())));
  }
  if (!event.has_started()) return "";
  const v1::TrainingPlan& plan = event.started().plan();
  if (plan.start_step() > 0) {
    return fmt::format("continuing from the snapshot at step {} of {}", plan.start_step(),
                       plan.total_steps());
  }
  return fmt::format("training {} parameters on {} rows, for {} steps",
                     FormatCount(plan.parameter_count()), FormatCount(plan.train_rows()),
                     FormatCount(plan.total_steps()));
}

std::string FormatElapsed(const v1::Run& run) {
  if (!run.has_start_time_ms()) return "";
  return FormatDuration((run.has_end_time_ms() ? run.end_time_ms() : NowMs()) -
                        run.start_time_ms());
}

}  // namespace reprise
