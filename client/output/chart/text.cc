#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "client/output/chart/layout.h"

namespace reprise {
namespace {

constexpr std::array kTerminalColours = {34, 33, 32, 35, 36, 31, 94, 93, 92, 95, 96, 91};
// These tell curves apart where colour cannot.
constexpr std::array kGlyphs = {"*", "o", "+", "#", "@", "%", "&", "=", "a", "b", "c", "d"};

int Nearest(double share, int count) { return static_cast<int>(std::lround(share * (count - 1))); }

std::string Coloured(const std::string& text, size_t trace, bool faint) {
  return fmt::format("\x1b[{}{}m{}\x1b[0m", faint ? "2;" : "",
                     kTerminalColours.at(trace % kTerminalColours.size()), text);
}

// Characters of 2 by 4 Braille dots. Each belongs to the trace that drew in it last.
class Canvas {
 public:
  Canvas(int columns, int rows)
      : columns_(columns), rows_(rows), cells_(static_cast<size_t>(columns) * rows) {}

  void Line(double x0, double y0, double x1, double y1, size_t trace, bool faint) {
    const double length = std::max(std::abs(x1 - x0) * 2 * columns_, std::abs(y1 - y0) * 4 * rows_);
    const int parts = static_cast<int>(length) + 1;
    for (int i = 0; i <= parts; ++i) {
      const double share = static_cast<double>(i) / parts;
      Dot(std::lerp(x0, x1, share), std::lerp(y0, y1, share), trace, faint);
    }
  }

  int ColumnOf(double x) const { return Nearest(x, 2 * columns_) / 2; }
  int RowOf(double y) const { return Nearest(1 - y, 4 * rows_) / 4; }

  std::string Row(int row, bool colour, bool glyphs) const {
    std::string text;
    for (int column = 0; column < columns_; ++column) {
      const Dots& cell = cells_[row * columns_ + column];
      if (cell.bits == 0) {
        text += ' ';
      } else if (glyphs) {
        text += cell.faint ? "·" : kGlyphs.at(cell.trace % kGlyphs.size());
      } else {
        const std::string braille = {'\xe2', static_cast<char>(0xa0 | cell.bits >> 6),
                                     static_cast<char>(0x80 | (cell.bits & 0x3f))};
        text += colour ? Coloured(braille, cell.trace, cell.faint) : braille;
      }
    }
    return text;
  }

 private:
  struct Dots {
    int bits = 0;
    size_t trace = 0;
    bool faint = false;
  };

  void Dot(double x, double y, size_t trace, bool faint) {
    constexpr std::array kBits = {0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80};
    Dots& cell = cells_[RowOf(y) * columns_ + ColumnOf(x)];
    if (cell.trace != trace) cell = {.trace = trace};
    cell.faint = faint;
    cell.bits |= kBits.at(Nearest(1 - y, 4 * rows_) % 4 * 2 + Nearest(x, 2 * columns_) % 2);
  }

  int columns_;
  int rows_;
  std::vector<Dots> cells_;
};

// The bands first, so that no band covers a line. A filled band would drown a smoothed one.
void Paint(const ChartLayout& layout, bool fill_bands, Canvas& canvas) {
  for (const bool band : {true, false}) {
    for (size_t trace = 0; trace < layout.traces.size(); ++trace) {
      for (const auto& samples : layout.traces[trace].stretches) {
        for (size_t i = 0; i < samples.size(); ++i) {
          const ChartLayout::Sample& to = samples[i];
          const ChartLayout::Sample& from = samples[i == 0 ? 0 : i - 1];
          if (band) {
            canvas.Line(to.x, to.low, to.x, fill_bands ? to.high : to.low, trace, /*faint=*/true);
            canvas.Line(to.x, to.high, to.x, to.high, trace, /*faint=*/true);
          } else {
            canvas.Line(from.x, from.y, to.x, to.y, trace, /*faint=*/false);
          }
        }
      }
    }
  }
}

// The crosses above the chart, or nothing where there are none.
std::string Crosses(const ChartLayout& layout, const Canvas& canvas, int columns, bool colour) {
  std::vector<std::string> cells(columns, " ");
  for (size_t trace = 0; trace < layout.traces.size(); ++trace) {
    for (const double x : layout.traces[trace].non_finite)
      cells[canvas.ColumnOf(x)] = colour ? Coloured("×", trace, false) : "×";
  }
  return std::string(absl::StripTrailingAsciiWhitespace(fmt::format("{}", fmt::join(cells, ""))));
}

// The axis and its labels: two lines.
std::string StepAxis(const ChartLayout& layout, const Canvas& canvas, int columns, size_t margin) {
  std::vector<std::string> rule(columns, "─");
  std::string labels;
  for (const ChartLayout::Tick& tick : layout.x_ticks) {
    const size_t column = margin + 2 + canvas.ColumnOf(tick.at);
    const size_t start = std::min(column - std::min(column, tick.label.size() / 2),
                                  margin + 2 + columns - tick.label.size());
    if (!labels.empty() && start <= labels.size()) continue;
    rule[canvas.ColumnOf(tick.at)] = "┬";
    labels += std::string(start - labels.size(), ' ') + tick.label;
  }
  return fmt::format("{:{}} └{}\n{}\n", "", margin, fmt::join(rule, ""), labels);
}

}  // namespace

std::string DrawAsText(const Chart& chart, size_t columns, size_t rows, bool colour) {
  const int height =
      std::clamp(static_cast<int>(rows) - static_cast<int>(chart.curves.size()) - 6, 8, 24);
  const ChartLayout layout =
      LayOut(chart, std::clamp(static_cast<int>(columns) / 10, 3, 12), height / 2);
  size_t margin = 1;
  for (const ChartLayout::Tick& tick : layout.y_ticks) margin = std::max(margin, tick.label.size());
  const int width = std::max(20, static_cast<int>(columns) - static_cast<int>(margin) - 3);
  Canvas canvas(width, height);
  Paint(layout, /*fill_bands=*/chart.smoothing == 0, canvas);

  std::string text = layout.title + "\n";
  if (const std::string crosses = Crosses(layout, canvas, width, colour); !crosses.empty()) {
    text += fmt::format("{:{}}{}\n", "", margin + 2, crosses);
  }
  std::vector<std::string> labels(height);
  for (const ChartLayout::Tick& tick : layout.y_ticks) labels[canvas.RowOf(tick.at)] = tick.label;
  const bool glyphs = !colour && (layout.traces.size() > 1 || chart.smoothing > 0);
  for (int row = 0; row < height; ++row) {
    text += fmt::format("{:>{}} {}{}\n", labels[row], margin, labels[row].empty() ? "│" : "┤",
                        absl::StripTrailingAsciiWhitespace(canvas.Row(row, colour, glyphs)));
  }
  text += StepAxis(layout, canvas, width, margin);
  for (size_t trace = 0; trace < layout.traces.size(); ++trace) {
    const std::string mark = glyphs ? kGlyphs.at(trace % kGlyphs.size()) : "━";
    text += fmt::format("{:{}}{} {}\n", "", margin + 2,
                        colour ? Coloured(mark, trace, false) : mark, layout.traces[trace].label);
  }
  return text;
}

}  // namespace reprise
