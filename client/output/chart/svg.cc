#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <array>
#include <ranges>

#include "client/output/chart/layout.h"

namespace reprise {
namespace {

// The frame of the curves, in pixels. The legend lies below it.
constexpr double kLeft = 90;
constexpr double kRight = 870;
constexpr double kTop = 56;
constexpr double kBottom = 440;
constexpr double kLegendTop = kBottom + 62;
constexpr double kLegendLine = 20;

constexpr std::array kSvgColours = {"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00",
                                    "#56b4e9", "#7a52c7", "#8c6d31", "#555555", "#a3b000"};

double Across(double x) { return kLeft + x * (kRight - kLeft); }
double Down(double y) { return kBottom - 6 - y * (kBottom - kTop - 6); }
std::string Corner(double x, double y) { return fmt::format("{:.1f},{:.1f} ", Across(x), Down(y)); }

// XML has no place for the last two characters, even as entities.
std::string SvgText(double x, double y, const char* attributes, const std::string& text) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes,
                     absl::StrReplaceAll(text, {{"&", "&amp;"},
                                                {"<", "&lt;"},
                                                {">", "&gt;"},
                                                {"\uFFFE", "\uFFFD"},
                                                {"\uFFFF", "\uFFFD"}}));
}

std::string Grid(const ChartLayout& layout) {
  std::string svg;
  for (const ChartLayout::Tick& tick : layout.y_ticks) {
    svg +=
        fmt::format("<path d='M{},{:.1f}H{}' stroke='#e6e6e6'/>\n", kLeft, Down(tick.at), kRight);
    svg += SvgText(kLeft - 8, Down(tick.at) + 4, "text-anchor='end'", tick.label);
  }
  for (const ChartLayout::Tick& tick : layout.x_ticks) {
    svg += fmt::format("<path d='M{:.1f},{}v5' stroke='#888'/>\n", Across(tick.at), kBottom);
    svg += SvgText(Across(tick.at), kBottom + 20, "text-anchor='middle'", tick.label);
  }
  svg += fmt::format("<path d='M{},{}H{}' stroke='#888'/>\n", kLeft, kBottom, kRight);
  return svg + SvgText(Across(0.5), kBottom + 40, "text-anchor='middle'", "step");
}

std::string Shapes(const ChartLayout::Trace& trace, const char* colour) {
  std::string svg;
  for (const auto& samples : trace.stretches) {
    std::string band;
    std::string line;
    for (const ChartLayout::Sample& sample : samples) {
      band += Corner(sample.x, sample.high);
      line += Corner(sample.x, sample.y);
    }
    for (const ChartLayout::Sample& sample : std::views::reverse(samples))
      band += Corner(sample.x, sample.low);
    svg += fmt::format("<polygon points='{}' fill='{}' opacity='0.3'/>\n", band, colour);
    // The last step makes a dot of a point that stands alone.
    svg += fmt::format("<path d='M{}h0' stroke-width='{}'/>\n", line, samples.size() > 1 ? 1.6 : 6);
  }
  for (const double x : trace.non_finite) {
    svg +=
        fmt::format("<path class='non-finite' d='M{:.1f},{}l8,8m0,-8l-8,8' stroke-width='1.6'/>\n",
                    Across(x) - 4, kTop - 16);
  }
  for (const double x : trace.resumes) {
    svg += fmt::format(
        "<path d='M{:.1f},{}V{}' stroke-dasharray='2 5'><title>resumed</title></path>\n", Across(x),
        kTop, kBottom);
  }
  return svg;
}

}  // namespace

std::string DrawAsSvg(const Chart& chart) {
  const ChartLayout layout = LayOut(chart, 10, 10);
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}'"
      " font-family='sans-serif' font-size='13' fill='#333'>\n"
      "<rect width='100%' height='100%' fill='white'/>\n",
      kRight + 40, kLegendTop + kLegendLine * static_cast<double>(layout.traces.size()));
  svg += SvgText(kLeft, 26, "font-size='16' font-weight='bold'", layout.title) + Grid(layout);
  for (size_t i = 0; i < layout.traces.size(); ++i) {
    const char* colour = kSvgColours.at(i % kSvgColours.size());
    const double y = kLegendTop + kLegendLine * static_cast<double>(i);
    svg += fmt::format(
        "<g stroke='{}' fill='none' stroke-linejoin='round' stroke-linecap='round'>\n"
        "{}<path d='M{},{}h22' stroke-width='3'/>\n</g>\n",
        colour, Shapes(layout.traces[i], colour), kLeft, y - 4);
    svg += SvgText(kLeft + 32, y, "", layout.traces[i].label);
  }
  return svg + "</svg>\n";
}

}  // namespace reprise
