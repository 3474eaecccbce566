#include "server/query/select.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/time/clock.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "common/text/run_state.h"
#include "core/base/text.h"
#include "server/query/column.h"
#include "server/query/filter.h"

namespace reprise {
namespace {

// `90s`, `1h30m` or `7d`, in seconds.
std::optional<double> ParseSpan(const std::string& text) {
  if (text.ends_with('d')) {
    const auto days = ParseNumber(std::string_view(text).substr(0, text.size() - 1));
    return days ? std::optional(*days * 24 * 3600) : std::nullopt;
  }
  absl::Duration span;
  return absl::ParseDuration(text, &span) ? std::optional(absl::ToDoubleSeconds(span))
                                          : std::nullopt;
}

// In Unix milliseconds.
std::optional<double> ParseMoment(const std::string& text) {
  if (const auto seconds = ParseNumber(text)) return std::round(*seconds * 1000);
  if (const auto span = ParseSpan(text); span && *span < 0) {
    return static_cast<double>(absl::ToUnixMillis(absl::Now())) + *span * 1000;
  }
  for (const char* format :
       {"%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%E*S", "%Y-%m-%d%ET%H:%M",
        "%Y-%m-%d%ET%H:%M:%E*S", "%Y-%m-%d%ET%H:%M:%E*S%Ez"}) {
    if (absl::Time time; absl::ParseTime(format, text, absl::LocalTimeZone(), &time, nullptr)) {
      return static_cast<double>(absl::ToUnixMillis(time));
    }
  }
  return std::nullopt;
}

// What a value means to a key, as a number. Throws where the key has only numbers and it is none.
std::optional<double> NumberFor(const KeyColumn& column, const std::string& text) {
  if (column.type == KeyColumn::kText) return std::nullopt;
  std::optional<double> number = ParseNumber(text);
  if (column.type == KeyColumn::kEither) return number;
  const std::map<std::string, double> named = {
      {"nan", NAN}, {"inf", INFINITY}, {"-inf", -INFINITY}};
  const char* wanted = "a number";
  if (column.key.unit() == v1::Key::UNIT_UNIX_MS) {
    number = ParseMoment(text);
    wanted = R"(a time, such as 2027-01-31, "2027-01-31 15:04" or -2h for two hours ago)";
  } else if (column.key.unit() == v1::Key::UNIT_SECONDS) {
    if (!number) number = ParseSpan(text);
    wanted = "a duration, such as 90s, 1h30m or 2d";
  } else if (const auto found = named.find(absl::AsciiStrToLower(text)); found != named.end()) {
    number = found->second;
  }
  if (!number)
    throw Invalid("{} takes {}, not {}", Quoted(column.key.name()), wanted, Quoted(text));
  return number;
}

void RequireState(const std::string& text) {
  std::vector<std::string> states;
  for (int state = 1; state <= v1::RunState_MAX; ++state)
    states.push_back(StateName(static_cast<v1::RunState>(state)));
  if (std::ranges::count(states, text) > 0) return;
  throw Invalid("{} is not a state ({}){}", Quoted(text), fmt::join(states, ", "),
                Suggestion(text, states));
}

// A condition on `value`, with the number as ?2 and the text as ?3. SQLite orders numbers before
// text, and text before the BLOB that stands for NaN, so an order needs bounds.
std::string Condition(const KeyColumn& column, const Filter& comparison,
                      std::optional<double> number) {
  const Word& value = comparison.value;
  if (comparison.kind == Filter::kEqual) {
    if (column.key.name() == "state") RequireState(value.text);
    return column.type == KeyColumn::kNumber ? "value = ?2" : "(value = ?2 OR value = ?3)";
  }
  if (comparison.kind == Filter::kMatch) return "value GLOB ?3 AND typeof(value) = 'text'";
  const std::map<Filter::Kind, std::string> signs = {{Filter::kLess, "<"},
                                                     {Filter::kAtMost, "<="},
                                                     {Filter::kGreater, ">"},
                                                     {Filter::kAtLeast, ">="}};
  const std::string& sign = signs.at(comparison.kind);
  if (number && std::isnan(*number)) throw Invalid("NaN has no order; use = or !=");
  if (number) return fmt::format("value {} ?2 AND value < ''", sign);
  if (!value.quoted && column.type != KeyColumn::kText) {
    throw Invalid("`{}` takes a number, or text in quotes, not {}", sign, Quoted(value.text));
  }
  return fmt::format("value {} ?3 AND typeof(value) = 'text'", sign);
}

class Selector {
 public:
  Selector(Connection& db, const std::string& text, bool lenient)
      : db_(db), text_(text), lenient_(lenient), ids_(IdBound(db)) {}

  Selection Select() && {
    RunSet runs = Evaluate(ParseFilter(text_));
    return {std::move(runs), std::move(keys_)};
  }

 private:
  RunSet Evaluate(const Filter& filter) {
    if (filter.kind > Filter::kNot) return Compare(filter);
    if (filter.operands.empty()) return Filled(true);
    RunSet runs = Evaluate(filter.operands[0]);
    if (filter.kind == Filter::kNot) runs.flip();
    for (size_t i = 1; i < filter.operands.size(); ++i) {
      const RunSet other = Evaluate(filter.operands[i]);
      for (size_t id = 0; id < ids_; ++id) {
        runs[id] = filter.kind == Filter::kAll ? runs[id] && other[id] : runs[id] || other[id];
      }
    }
    return runs;
  }

  RunSet Compare(const Filter& comparison) {
    const Word& value = comparison.value;
    const bool is_null = comparison.kind == Filter::kEqual && !value.quoted &&
                         absl::EqualsIgnoreCase(value.text, "null");
    if (lenient_ && !FindExactColumn(db_, comparison.key.text)) return Filled(is_null);
    const KeyColumn column =
        At(comparison.key, [&] { return RequireColumn(db_, comparison.key.text); });
    keys_.push_back(column.key.name());
    std::optional<double> number;
    const std::string condition = At(value, [&]() -> std::string {
      if (is_null) return "value IS NOT NULL";
      if (comparison.kind == Filter::kMatch && column.type == KeyColumn::kNumber) {
        throw Invalid("{} is a number, so it matches no pattern", Quoted(column.key.name()));
      }
      number = NumberFor(column, value.text);
      return Condition(column, comparison, number);
    });
    RunSet runs = Filled(is_null);
    // The last term lets every statement take the same parameters.
    Rows rows =
        db_.Query(fmt::format("SELECT id FROM ({}) WHERE {} AND ?3 IS NOT NULL",
                              column.members.empty() ? column.values : column.members, condition),
                  column.argument, number, value.text);
    while (rows.Next()) runs.at(rows.Integer(0)) = !is_null;
    return runs;
  }

  RunSet Filled(bool in) const {
    RunSet runs(ids_, in);
    return runs;
  }

  // Points at the word where the action refuses it.
  template <class Action>
  std::invoke_result_t<Action> At(const Word& word, const Action& action) const {
    try {
      return action();
    } catch (const Error& error) {
      if (error.code() != Code::kInvalidArgument) throw;
      throw FilterError(text_, word.offset, error.what());
    }
  }

  Connection& db_;
  const std::string& text_;
  bool lenient_;
  size_t ids_;
  std::vector<std::string> keys_;
};

}  // namespace

size_t IdBound(Connection& db) { return db.Integer("SELECT max(id) FROM runs").value_or(0) + 1; }

void KeepDeleted(Connection& db, RunSet& runs, bool deleted) {
  for (const int64_t id : db.Integers("SELECT id FROM runs WHERE deleted = ?", !deleted))
    runs.at(id) = false;
}

Selection SelectRuns(Connection& db, const std::string& filter, bool lenient) {
  return Selector(db, filter, lenient).Select();
}

}  // namespace reprise
