#include "core/data/infer/profile.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>

#include "core/base/text.h"
#include "core/data/describe.h"
#include "core/data/prepare/calendar.h"
#include "core/data/read/cells.h"
#include "core/spec/files.h"

namespace reprise {
namespace {

// Below this many rows, that all differ says nothing.
constexpr int64_t kRowsToTellAnId = 20;

// Chinese or a protein, say; but not a short code, a hash or a UUID.
bool IsUnspacedText(const std::string& word) {
  constexpr size_t kShortestText = 20;
  return !std::ranges::all_of(word, absl::ascii_isascii) ||
         (word.size() >= kShortestText &&
          word.find_first_not_of("0123456789abcdefABCDEF-") != std::string::npos);
}

// How often each word of a column stands in it.
class Tally {
 public:
  explicit Tally(const Column& column) : words_(column.dictionary.words()), counts_(words_.size()) {
    for (const int32_t code : column.codes) {
      if (code == kMissing || MeansMissing(words_[code])) {
        ++missing;
      } else {
        distinct += counts_[code]++ == 0 ? 1 : 0;
        ++present;
      }
    }
  }

  template <class Visit>
  void ForEach(Visit visit) const {
    for (size_t code = 0; code < words_.size(); ++code) {
      if (counts_[code] > 0) visit(words_[code], counts_[code]);
    }
  }

  // The share of the present values that pass, and the first that does not.
  template <class Test>
  std::pair<double, std::string> Share(Test test) const {
    std::pair<double, std::string> result;
    ForEach([&](const std::string& word, int64_t count) {
      if (test(word)) {
        result.first += static_cast<double>(count);
      } else if (result.second.empty()) {
        result.second = word;
      }
    });
    result.first /= static_cast<double>(present);
    return result;
  }

  int64_t present = 0;
  int64_t missing = 0;
  int64_t distinct = 0;

 private:
  const std::vector<std::string>& words_;
  std::vector<int64_t> counts_;
};

class Profiler {
 public:
  Profiler(const std::string& name, const Column& column, const v1::DataSpec& data, ColumnRole role)
      : column_(column),
        tally_(column),
        with_point_(data, /*decimal_comma=*/false),
        with_comma_(data, /*decimal_comma=*/true),
        role_(role),
        profile_{.name = name, .distinct = tally_.distinct, .shortest = INT64_MAX} {}

  Profile Run() {
    std::ranges::copy_if(column_.dictionary.words(), std::back_inserter(profile_.missing_words),
                         MeansMissing);
    if (column_.is_list()) return List();
    if (column_.codes.empty()) return Array();
    if (tally_.distinct == 0) {
      return MayVaryLater() ? As(Profile::kCategory, "empty in the rows that were read")
                            : As(Profile::kUseless, "it is empty");
    }
    // Whether a value is there at all may still tell something.
    if (tally_.distinct == 1 && tally_.missing == 0 && !MayVaryLater()) {
      return As(Profile::kUseless, "it is constant");
    }
    tally_.ForEach([&](const std::string& word, int64_t) { NoteLength(std::ssize(word)); });

    const auto numbers = tally_.Share([&](const auto& word) { return NumberIn(word).has_value(); });
    if (Prevails(numbers.first) && (tally_.distinct > 1 || MayVaryLater())) {
      return Numbers(numbers.second);
    }
    const auto dates = tally_.Share([](const std::string& word) {
      const DateReadings date = ReadDate(word);
      return date.day_first || date.month_first;
    });
    if (Prevails(dates.first)) return As(Profile::kDate, "dates" + Remarks(dates.second));
    // Measurements with their unit are neither text nor ids, and reading them will say so.
    static const RE2 kMeasure(R"([-+]?\d[\d,]*(\.\d+ ?| )[\pL°²³/]{1,6})");
    const auto measures =
        tally_.Share([](const auto& word) { return RE2::FullMatch(word, kMeasure); });
    if (Prevails(measures.first) && tally_.distinct > kRowsToTellAnId) {
      return As(Profile::kNumber, "numbers with a unit: remove it from the cells");
    }
    return Words();
  }

 private:
  Profile As(Profile::Kind kind, std::string reason) {
    profile_.kind = kind;
    profile_.reason = std::move(reason);
    return profile_;
  }

  // A sorted file may start with one value throughout.
  bool MayVaryLater() const { return role_.has_unread_rows && !role_.is_target; }

  void NoteLength(int64_t length) {
    profile_.shortest = std::min(profile_.shortest, length);
    profile_.longest = std::max(profile_.longest, length);
  }

  std::optional<float> NumberIn(const std::string& word) const {
    const std::optional<float> number = with_point_.Number(word);
    return number ? number : with_comma_.Number(word);
  }

  // A stray word must not retype a column, so that reading it names the line. But `0, 1, 2, 3+`
  // are categories.
  bool Prevails(double share) const {
    const double strays = (1 - share) * static_cast<double>(tally_.present);
    return share >= 0.98 ||
           (share > 0.5 && (tally_.distinct > 20 || (strays < 1.5 && tally_.distinct > 4)));
  }

  std::string Remarks(const std::string& stray) const {
    std::string text;
    if (tally_.missing > 0) text += fmt::format("; {} missing", tally_.missing);
    if (!stray.empty()) {
      text +=
          fmt::format("; {} does not fit: mend it, or list it under data.missing", Quoted(stray));
    }
    return text;
  }

  bool AllDiffer() const {
    return !role_.is_target && tally_.distinct == tally_.present &&
           tally_.present >= kRowsToTellAnId;
  }

  Profile Numbers(const std::string& stray) {
    std::set<float> values;
    tally_.ForEach([&](const std::string& word, int64_t) {
      if (const auto number = NumberIn(word)) values.insert(*number);
    });
    const float least = *values.begin();
    const float most = *values.rbegin();
    const bool whole = std::ranges::all_of(values, [](float x) { return x == std::trunc(x); });
    const bool gapless = whole && most - least + 1 == static_cast<float>(values.size());
    profile_.counts_up = gapless && (least == 0 || least == 1);
    static const RE2 kIdName(
        R"((?i:(.*[^a-z])?(id|index|key|row)|__index_level_\d+__)|.*[a-z]I[dD])");
    if (whole && AllDiffer() && (profile_.counts_up || RE2::FullMatch(profile_.name, kIdName))) {
      return As(Profile::kUseless, "it is an id, a different whole number in each row");
    }
    return As(Profile::kNumber, fmt::format("{} values from {} to {}{}", tally_.distinct, least,
                                            most, Remarks(stray)));
  }

  Profile Words() {
    const auto share = [&](auto test) { return tally_.Share(test).first; };
    if (share([](const std::string& word) { return NamesAnImage(word); }) > 0.5) {
      return As(Profile::kImageFiles, "names of image files");
    }
    const bool repeats = tally_.distinct * 2 <= tally_.present;
    const auto dna = tally_.Share([](const std::string& word) {
      return word.find_first_not_of("ACGTUNacgtun") == std::string::npos;
    });
    constexpr int64_t kShortestDna = 8;
    if (dna.first >= 0.98 && profile_.longest >= kShortestDna) {
      return As(Profile::kDna, fmt::format("DNA or RNA of {} to {} bases{}", profile_.shortest,
                                           profile_.longest, Remarks(dna.second)));
    }
    const double phrases =
        share([](const std::string& word) { return absl::StrContains(word, ' '); });
    constexpr int64_t kMostPhraseCategories = 500;
    if (phrases > 0.5 && (!repeats || tally_.distinct > kMostPhraseCategories)) {
      return As(Profile::kText, "free text" + Remarks(""));
    }
    if (!repeats && share(IsUnspacedText) > 0.5) {
      return As(Profile::kCharacters, "text without spaces" + Remarks(""));
    }
    if (AllDiffer()) return As(Profile::kUseless, "it is an id, a different word in each row");
    const std::string alike = DescribeLookAlikes(column_);
    return As(Profile::kCategory, fmt::format("{} values{}{}{}", tally_.distinct, Remarks(""),
                                              alike.empty() ? "" : "; ", alike));
  }

  Profile List() {
    for (int64_t row = 0; row < column_.rows; ++row) NoteLength(column_.length(row));
    if (profile_.longest == 0) return As(Profile::kUseless, "it is empty");
    const bool numbers = column_.codes.empty() || tally_.Share([&](const auto& word) {
                                                          return NumberIn(word).has_value();
                                                        }).first == 1;
    return As(numbers ? Profile::kNumberList : Profile::kWordList,
              fmt::format("lists of {} to {} steps, with {}", profile_.shortest, profile_.longest,
                          numbers ? fmt::format("{} number(s) each", column_.width()) : "words"));
  }

  Profile Array() {
    if (!column_.pixels.empty()) {
      NoteLength(column_.shape[0]);
      NoteLength(column_.shape[1]);
      return As(Profile::kPixels, fmt::format("images of {}", fmt::join(column_.shape, " × ")));
    }
    if (!MayVaryLater() &&
        std::ranges::adjacent_find(column_.numbers, std::not_equal_to()) == column_.numbers.end()) {
      return As(Profile::kUseless, "it is constant");
    }
    if (column_.width() == 1) return As(Profile::kNumber, "numbers");
    profile_.shortest = profile_.longest = column_.width();
    return As(Profile::kVector, fmt::format("{} numbers a row", column_.width()));
  }

  const Column& column_;
  Tally tally_;
  CellReader with_point_;
  CellReader with_comma_;
  ColumnRole role_;
  Profile profile_;
};

}  // namespace

Profile ProfileColumn(const std::string& name, const Column& column, const v1::DataSpec& data,
                      ColumnRole role) {
  return Profiler(name, column, data, role).Run();
}

}  // namespace reprise
