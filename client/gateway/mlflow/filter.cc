#include "client/gateway/mlflow/filter.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise::mlflow {
namespace {

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text), rest_(text) {
    constexpr size_t kLongest = 16 << 10;
    if (text.size() > kLongest) throw Invalid("a filter takes at most {} bytes", kLongest);
  }

  bool AtEnd() {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    return rest_.empty();
  }

  // A symbol, or a whole word in any case.
  bool Take(std::string_view token) {
    if (AtEnd() || !absl::StartsWithIgnoreCase(rest_, token)) return false;
    const std::string_view after = rest_.substr(token.size());
    if (absl::ascii_isalpha(token[0]) && !after.empty() && absl::ascii_isalnum(after[0]))
      return false;
    rest_ = after;
    return true;
  }

  void Require(std::string_view token) {
    if (!Take(token)) throw Expected(fmt::format("`{}`", token));
  }

  Field TakeField() {
    static const std::map<std::string, Field::Kind> kPrefixes = {{"attribute.", Field::kAttribute},
                                                                 {"attributes.", Field::kAttribute},
                                                                 {"attr.", Field::kAttribute},
                                                                 {"run.", Field::kAttribute},
                                                                 {"metric.", Field::kMetric},
                                                                 {"metrics.", Field::kMetric},
                                                                 {"param.", Field::kParameter},
                                                                 {"params.", Field::kParameter},
                                                                 {"parameter.", Field::kParameter},
                                                                 {"parameters.", Field::kParameter},
                                                                 {"tag.", Field::kTag},
                                                                 {"tags.", Field::kTag}};
    Field field;
    if (AtEnd()) throw Expected("a key");
    const auto prefix = kPrefixes.find(std::string(rest_.substr(0, rest_.find('.') + 1)));
    if (prefix != kPrefixes.end()) {
      field.kind = prefix->second;
      rest_.remove_prefix(prefix->first.size());
    }
    field.name = rest_.find_first_of("`\"") == 0 ? TakeQuoted() : TakeWord("a key");
    return field;
  }

  Clause TakeClause() {
    Clause clause{.field = TakeField()};
    for (const char* comparator : {"!=", "<=", ">=", "=", "<", ">", "LIKE", "ILIKE"}) {
      if (!Take(comparator)) continue;
      clause.comparator = comparator;
      clause.values.push_back(TakeValue());
      if (clause.comparator.ends_with("LIKE") && !clause.values[0].is_string())
        throw Invalid("{} takes a pattern in quotes", comparator);
      return clause;
    }
    if (Take("IS")) {
      clause.comparator = Take("NOT") ? "IS NOT NULL" : "IS NULL";
      Require("NULL");
      return clause;
    }
    clause.comparator = Take("NOT") ? "NOT IN" : "IN";
    if (!Take("IN")) throw Expected("one of = != < <= > >= LIKE ILIKE IN IS");
    Require("(");
    while (clause.values.empty() || !Take(")")) {
      clause.values.push_back(TakeValue());
      if (Take(",")) continue;
      Require(")");
      break;
    }
    return clause;
  }

  Error Expected(std::string_view what) const {
    return Invalid("in {}: expected {}, but found {}", Quoted(text_), what,
                   rest_.empty() ? "the end" : Quoted(rest_));
  }

 private:
  std::string TakeWord(const char* what) {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\r\n<>=!(),'\"`"));
    if (word.empty()) throw Expected(what);
    rest_.remove_prefix(word.size());
    return std::string(word);
  }

  // As in SQL, a quote that is doubled stands for itself.
  std::string TakeQuoted() {
    const char quote = rest_[0];
    std::string text;
    for (size_t at = 1; at < rest_.size(); ++at) {
      if (rest_[at] == quote) {
        ++at;
        if (!rest_.substr(at).starts_with(quote)) {
          rest_.remove_prefix(at);
          return text;
        }
      }
      text += rest_[at];
    }
    throw Expected("a quote that is closed");
  }

  Json TakeValue() {
    const char* const wanted = "a number, or text in quotes";
    if (!AtEnd() && rest_.find_first_of("'\"") == 0) return TakeQuoted();
    const std::string_view before = rest_;
    if (const auto number = ParseNumber(TakeWord(wanted))) return *number;
    rest_ = before;
    throw Expected(wanted);
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

bool Clause::Holds(const Json& value) const {
  if (comparator == "IS NULL" || value.is_null()) return comparator == "IS NULL" && value.is_null();
  if (comparator == "IS NOT NULL") return true;
  const bool among = std::ranges::find(values, value) != values.end();
  if (comparator == "=" || comparator == "IN") return among;
  if (comparator == "!=" || comparator == "NOT IN") return !among;
  if (value.is_string() != values[0].is_string()) return false;
  if (comparator.ends_with("LIKE"))
    return fnmatch(Glob().c_str(), value.get_ref<const std::string&>().c_str(), FNM_NOESCAPE) == 0;
  if (among) return comparator.ends_with('=');
  return comparator.starts_with('<') ? value < values[0] : values[0] < value;
}

std::string Clause::Glob() const {
  std::string glob;
  for (const char letter : values.at(0).get_ref<const std::string&>()) {
    if (letter == '%' || letter == '_') {
      glob += letter == '%' ? '*' : '?';
    } else if (comparator == "ILIKE" && absl::ascii_isalpha(letter)) {
      glob += fmt::format("[{}{}]", absl::ascii_tolower(letter), absl::ascii_toupper(letter));
    } else {
      glob += absl::StrContains("*?[", letter) ? fmt::format("[{}]", letter) : std::string{letter};
    }
  }
  return glob;
}

std::vector<Clause> ParseClauses(std::string_view filter) {
  Scanner scanner(filter);
  std::vector<Clause> clauses;
  while (!scanner.AtEnd()) {
    if (!clauses.empty()) scanner.Require("AND");
    clauses.push_back(scanner.TakeClause());
  }
  return clauses;
}

Ordering ParseOrdering(std::string_view clause) {
  Scanner scanner(clause);
  Ordering ordering{.field = scanner.TakeField()};
  ordering.descending = !scanner.Take("ASC") && scanner.Take("DESC");
  if (!scanner.AtEnd()) throw scanner.Expected("ASC, DESC or the end");
  return ordering;
}

}  // namespace reprise::mlflow
