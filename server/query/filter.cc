#include "server/query/filter.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace reprise {
namespace {

constexpr size_t kLongestFilter = 16 << 10;
constexpr int kDeepestFilter = 64;
constexpr int kMostComparisons = 200;

struct Operator {
  std::string_view spelling;
  Filter::Kind kind;
  bool negated = false;
};

// The longer spellings come first.
constexpr std::array kOperators = {
    Operator{"==", Filter::kEqual},       Operator{"!=", Filter::kEqual, true},
    Operator{"<>", Filter::kEqual, true}, Operator{"<=", Filter::kAtMost},
    Operator{">=", Filter::kAtLeast},     Operator{"!~", Filter::kMatch, true},
    Operator{"=", Filter::kEqual},        Operator{"<", Filter::kLess},
    Operator{">", Filter::kGreater},      Operator{"~", Filter::kMatch}};

bool EndsWord(char letter) {
  return absl::ascii_isspace(letter) || absl::StrContains("()<>=!~,\"'`&|", letter);
}

bool StartsCharacter(char byte) { return (byte & 0xc0) != 0x80; }

Filter NegatedIf(bool negated, Filter filter) {
  if (!negated) return filter;
  Filter negation{.kind = Filter::kNot};
  negation.operands.push_back(std::move(filter));
  return negation;
}

class FilterParser {
 public:
  explicit FilterParser(std::string_view text) : text_(text) {}

  Filter Parse() {
    if (Rest().empty()) return {};
    Filter filter = ParseAny(0);
    if (!Rest().empty()) throw Expected("`and`, `or` or the end");
    return filter;
  }

 private:
  Filter ParseAny(int depth) {
    Filter any{.kind = Filter::kAny};
    do {
      Filter& all = any.operands.emplace_back();
      do {
        all.operands.push_back(ParseTerm(depth));
      } while (TakeKeyword("and"));
    } while (TakeKeyword("or"));
    return any;
  }

  Filter ParseTerm(int depth) {
    if (depth > kDeepestFilter) {
      throw FilterError(text_, at_, fmt::format("a filter nests at most {} deep", kDeepestFilter));
    }
    if (TakeKeyword("not")) return NegatedIf(true, ParseTerm(depth + 1));
    if (!Take("(")) return ParseComparison();
    Filter inner = ParseAny(depth + 1);
    if (!Take(")")) throw Expected("`and`, `or` or `)`");
    return inner;
  }

  Filter ParseComparison() {
    const Word key = ParseWord("a key");
    for (const Operator& candidate : kOperators) {
      if (Take(candidate.spelling))
        return NegatedIf(candidate.negated, Compared(key, candidate.kind));
    }
    const bool negated = TakeKeyword("not");
    if (!TakeKeyword("in")) throw Expected(negated ? "`in`" : "one of = != < <= > >= ~ !~ in");
    if (!Take("(")) throw Expected("`(`");
    Filter any{.kind = Filter::kAny};
    do {
      any.operands.push_back(Compared(key, Filter::kEqual));
    } while (Take(","));
    if (!Take(")")) throw Expected("`,` or `)`");
    return NegatedIf(negated, std::move(any));
  }

  Filter Compared(const Word& key, Filter::Kind kind) {
    if (++comparisons_ > kMostComparisons) {
      throw FilterError(text_, at_,
                        fmt::format("a filter has at most {} comparisons", kMostComparisons));
    }
    return {.kind = kind, .key = key, .value = ParseWord("a value")};
  }

  Word ParseWord(const char* what) {
    const std::string_view bare = NextWord();
    Word word{.text = std::string(bare), .quoted = bare.empty(), .offset = at_};
    if (!word.quoted) {
      if (absl::EqualsIgnoreCase(bare, "and") || absl::EqualsIgnoreCase(bare, "or"))
        throw Expected(what);
      at_ += bare.size();
      return word;
    }
    if (Rest().find_first_of("\"'`") != 0) throw Expected(what);
    const char quote = text_[at_++];
    for (; at_ < text_.size() && text_[at_] != quote; ++at_) {
      if (text_[at_] == '\\' && at_ + 1 < text_.size()) ++at_;
      word.text += text_[at_];
    }
    if (at_++ == text_.size()) throw FilterError(text_, word.offset, "this quote is never closed");
    return word;
  }

  // Moves past white space.
  std::string_view Rest() {
    while (at_ < text_.size() && absl::ascii_isspace(text_[at_])) ++at_;
    return text_.substr(at_);
  }

  std::string_view NextWord() {
    const std::string_view rest = Rest();
    return {rest.begin(), std::ranges::find_if(rest, EndsWord)};
  }

  bool Take(std::string_view symbol) {
    const bool found = Rest().starts_with(symbol);
    if (found) at_ += symbol.size();
    return found;
  }

  bool TakeKeyword(std::string_view keyword) {
    const bool found = absl::EqualsIgnoreCase(NextWord(), keyword);
    if (found) at_ += keyword.size();
    return found;
  }

  Error Expected(std::string_view what) {
    const std::string_view found = NextWord().empty() ? Rest().substr(0, 1) : NextWord();
    return FilterError(text_, at_,
                       fmt::format("expected {}, but {}", what,
                                   found.empty() ? "the filter ends" : "found " + Quoted(found)));
  }

  std::string_view text_;
  size_t at_ = 0;
  int comparisons_ = 0;
};

}  // namespace

Filter ParseFilter(std::string_view text) {
  if (text.size() > kLongestFilter) {
    throw Invalid("the filter takes {} bytes; the limit is {}", text.size(), kLongestFilter);
  }
  return FilterParser(text).Parse();
}

Error FilterError(std::string_view text, size_t offset, std::string_view message) {
  // Of a long filter, what lies around the place.
  constexpr size_t kContext = 100;
  size_t first = offset - std::min(offset, kContext);
  size_t end = std::min(text.size(), offset + kContext);
  while (first < offset && !StartsCharacter(text[first])) ++first;
  while (end < text.size() && !StartsCharacter(text[end])) ++end;
  std::string shown(text.substr(first, end - first));
  std::ranges::replace_if(shown, absl::ascii_iscntrl, ' ');
  const auto column = std::ranges::count_if(text.substr(first, offset - first), StartsCharacter);
  return Invalid("{}\n  {}\n  {:>{}}", message, shown, "^", column + 1);
}

}  // namespace reprise
