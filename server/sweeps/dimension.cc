#include "server/sweeps/dimension.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/spec/load.h"

namespace reprise {
namespace {

// At the commas outside brackets and YAML's quotes.
std::vector<std::string> SplitItems(std::string_view text) {
  std::vector<std::string> items(1);
  int depth = 0;
  char quote = 0;
  char last = ',';  // That was not a space.
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (quote == 0 && depth == 0 && letter == ',') {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
    if (quote != 0) {
      const char escape = quote == '"' ? '\\' : '\'';
      const bool escapes =
          letter == escape && i + 1 < text.size() && (quote == '"' || text[i + 1] == quote);
      if (escapes) items.back() += text[++i];
      if (!escapes && letter == quote) quote = 0;
    } else if ((letter == '"' || letter == '\'') &&
               std::string_view(",[{:").find(last) != std::string_view::npos) {
      quote = letter;
    } else {
      depth += int{letter == '[' || letter == '{'} - int{letter == ']' || letter == '}'};
    }
    if (letter != ' ') last = letter;
  }
  if (quote != 0 || depth != 0) throw Invalid("its quotes or brackets do not pair up");
  for (std::string& item : items) {
    absl::StripAsciiWhitespace(&item);
    if (item.empty()) throw Invalid("a value is missing");
  }
  return items;
}

bool IsWhole(double number) { return number == std::trunc(number) && std::abs(number) < 0x1p53; }

std::vector<double> NumbersOf(const std::vector<std::string>& items) {
  std::vector<double> numbers;
  for (const std::string& item : items) {
    const std::optional<double> number = ParseNumber(item);
    if (!number) throw Invalid("expected a number, found {}", Quoted(item));
    numbers.push_back(*number);
  }
  return numbers;
}

std::vector<std::string> RangeItems(const std::vector<std::string>& items) {
  std::vector<double> numbers = NumbersOf(items);
  if (numbers.size() == 2) numbers.push_back(1);
  if (numbers.size() != 3 || !std::ranges::all_of(numbers, IsWhole) || numbers[2] < 1 ||
      numbers[0] >= numbers[1]) {
    throw Invalid("it takes whole numbers: a start, a greater stop, and perhaps a step from 1");
  }
  std::vector<std::string> values;
  for (int64_t value = std::llround(numbers[0]);
       value < std::llround(numbers[1]) && std::ssize(values) <= kMostTrials;
       value += std::llround(numbers[2])) {
    values.push_back(std::to_string(value));
  }
  return values;
}

}  // namespace

class Dimension::Probe {
 public:
  Probe(const std::string& key, const v1::JobSpec& spec, const std::string& folder)
      : key_(key), spec_(spec), folder_(folder) {}

  // Stands for the spec with this value. Throws where the key takes no such value.
  size_t Effect(const std::string& value) const {
    v1::JobSpec spec = spec_;
    const std::string override = key_ + "=" + value;
    ApplyOverrides(spec, {&override, 1}, folder_);
    return std::hash<std::string>()(spec.SerializeAsString());
  }

  std::optional<size_t> EffectIfValid(const std::string& value) const {
    try {
      return Effect(value);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  // Only for a number are these two spellings one value.
  bool TakesNumbers() const {
    const std::optional<size_t> plain = EffectIfValid("10");
    return plain && plain == EffectIfValid("1e1");
  }

 private:
  const std::string& key_;
  const v1::JobSpec& spec_;
  const std::string& folder_;
};

Dimension::Dimension(const v1::SweepParameter& parameter, const v1::JobSpec& spec,
                     const std::string& folder)
    : key_(parameter.key()) {
  const std::vector<std::string> kinds = {"choice", "range", "uniform", "loguniform"};
  const std::string_view text = absl::StripAsciiWhitespace(parameter.values());
  const std::string kind(text.substr(0, text.find('(')));
  try {
    if (key_.find('=') != std::string::npos) throw Invalid("a key has no `=`");
    if (std::ranges::count(kinds, kind) == 0) {
      throw Invalid("{} is not choice, range, uniform or loguniform{}", Quoted(kind),
                    Suggestion(kind, kinds));
    }
    if (!text.ends_with(')')) throw Invalid("its values must stand between ( and )");
    const auto items = SplitItems(text.substr(kind.size() + 1, text.size() - kind.size() - 2));
    const Probe probe(key_, spec, folder);
    logarithmic_ = kind == "loguniform";
    if (kind.ends_with("uniform")) {
      ReadInterval(items, probe);
    } else {
      ReadChoices(kind == "range" ? RangeItems(items) : items, probe);
    }
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with("override ")) throw;
    throw Invalid("{}: {}", Quoted(key_ + "=" + parameter.values()), error.what());
  }
}

void Dimension::ReadChoices(const std::vector<std::string>& items, const Probe& probe) {
  if (std::ssize(items) > kMostTrials) throw Invalid("it has over {} values", kMostTrials);
  const bool numeric = probe.TakesNumbers();
  std::map<size_t, std::string> seen;
  for (const std::string& item : items) {
    if (const auto [same, is_new] = seen.emplace(probe.Effect(item), item); !is_new) {
      throw Invalid("{} and {} are the same value", Quoted(same->second), Quoted(item));
    }
    Setting& choice = choices_.emplace_back(Setting{.override = key_ + "=" + item});
    // A whole number with more digits than a double holds, such as a seed, stays text.
    const std::optional<double> number = numeric ? ParseNumber(item) : std::nullopt;
    if (number && std::abs(*number) < 0x1p53) {
      choice.cell.set_number(*number);
    } else {
      choice.cell.set_text(item);
    }
  }
}

void Dimension::ReadInterval(const std::vector<std::string>& items, const Probe& probe) {
  const std::vector<double> ends = NumbersOf(items);
  if (ends.size() != 2 || !(ends[0] < ends[1]) || !std::isfinite(ends[1] - ends[0])) {
    throw Invalid("it takes two numbers, the lower first");
  }
  if (logarithmic_ && ends[0] <= 0) throw Invalid("its ends must be above 0");
  for (const std::string& end : items) probe.Effect(end);
  if (!probe.TakesNumbers()) throw Invalid("this key takes no number; use choice");
  low_ = ends[0];
  high_ = ends[1];
  whole_ = !probe.EffectIfValid("0.5");
  if (whole_ && !std::ranges::all_of(ends, IsWhole)) throw Invalid("its ends must be below 2^53");
}

Setting Dimension::Draw(Random random) const {
  if (!choices_.empty()) return choices_[random.Below(std::ssize(choices_))];
  const double end = whole_ ? high_ + 1 : high_;
  double value = logarithmic_ ? std::exp(std::lerp(std::log(low_), std::log(end), random.Uniform()))
                              : std::lerp(low_, end, random.Uniform());
  if (whole_) {
    value = std::floor(value);
  } else {
    // Few enough digits to read and type again, and enough for thousands of values.
    const double narrowness = std::max(std::abs(low_), std::abs(high_)) / (high_ - low_);
    const int digits = 4 + std::clamp(static_cast<int>(std::lround(std::log10(narrowness))), 0, 13);
    value = ParseNumber(fmt::format("{:.{}g}", value, digits)).value_or(value);
  }
  Setting setting;
  setting.cell.set_number(std::clamp(value, low_, high_));
  setting.override = fmt::format("{}={}", key_, setting.cell.number());
  return setting;
}

}  // namespace reprise
