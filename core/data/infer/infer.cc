#include "core/data/infer/infer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/infer/notes.h"
#include "core/data/infer/survey.h"
#include "core/data/table.h"
#include "core/spec/fields.h"
#include "core/spec/files.h"
#include "core/spec/print.h"

namespace reprise {
namespace {

constexpr int64_t kMostCodedClasses = 20;

// The task, and why.
std::pair<v1::Head::Task, std::string> ChooseTask(const Survey& survey, v1::Head::Task given) {
  const Profile& target = survey.target;
  if (given != v1::Head::TASK_UNSPECIFIED) return {given, "as asked"};
  const bool numbers = target.kind == Profile::kNumber;
  if (numbers && target.distinct > 2 &&
      !(target.counts_up && target.distinct <= kMostCodedClasses)) {
    return {v1::Head::TASK_REGRESSION,
            target.reason + "; --task classification makes them classes"};
  }
  if (numbers) {
    return {v1::Head::TASK_CLASSIFICATION,
            target.reason + ", taken for codes; --task regression makes them amounts"};
  }
  const bool words = target.kind == Profile::kCategory || target.kind == Profile::kDna;
  if (words && target.distinct * 2 <= survey.sampled_rows) {
    return {v1::Head::TASK_CLASSIFICATION, target.reason};
  }
  throw Invalid("cannot tell how to predict {} from its first {} rows ({}); say how with --task",
                Quoted(target.name), survey.sampled_rows, target.reason);
}

// The words for a missing value that would be read as classes or bases unless the spec lists them.
std::set<std::string> MissingWordsToList(const Survey& survey, v1::Head::Task task) {
  std::set<std::string> words;
  const auto add = [&](const Profile& column) {
    words.insert(column.missing_words.begin(), column.missing_words.end());
  };
  if (ChooseTask(survey, task).first == v1::Head::TASK_CLASSIFICATION) add(survey.target);
  for (const Profile& column : survey.columns) {
    if (column.kind == Profile::kDna) add(column);
  }
  return words;
}

// Writes the spec, section by section. Every choice follows from the columns' kinds and the rows.
class SpecWriter {
 public:
  SpecWriter(const Survey& survey, const v1::ModelSpec& known)
      : survey_(survey),
        known_(known),
        rows_(std::max<int64_t>(1, std::llround(static_cast<double>(survey.rows) *
                                                (1 - HeldOutShare(survey.data, Split::kValidation) -
                                                 HeldOutShare(survey.data, Split::kTest))))) {}

  std::string Write(v1::Head::Task task) {
    WriteData();
    Line("\nmodel:");
    if (known_.has_exported()) Line("  exported: {}", YamlText(known_.exported()));
    WriteInputs();
    WriteTrunk();
    const auto [chosen, reason] = ChooseTask(survey_, task);
    Line("  heads:\n    - target: {}", YamlText(survey_.target.name));
    Line("      task: {}  # {}", EnumWord(v1::Head::Task_descriptor()->FindValueByNumber(chosen)),
         reason);
    WriteTraining();
    return std::move(yaml_);
  }

 private:
  template <class... Args>
  void Line(fmt::format_string<Args...> format, Args&&... args) {
    yaml_ += fmt::format(format, std::forward<Args>(args)...) + "\n";
  }

  bool Has(Profile::Kind kind) const {
    return std::ranges::count(survey_.columns, kind, &Profile::kind) > 0;
  }
  bool HasImages() const { return Has(Profile::kPixels) || Has(Profile::kImageFiles); }

  void WriteData() {
    v1::JobSpec spec;
    const std::filesystem::path file = survey_.data.train(0);
    spec.set_name(WithoutGzip(file.has_filename() ? file : file.parent_path()).stem().string());
    v1::DataSpec& data = *spec.mutable_data() = survey_.data;
    Line("# Inferred from {} rows{}.", survey_.sampled_rows,
         survey_.rows > survey_.sampled_rows ? fmt::format(" of about {}", survey_.rows) : "");
    Line("# About {} are left to train on, once validation and test rows are drawn at random.",
         rows_);
    if (data.validation().empty()) data.set_validation_fraction(data.validation_fraction());
    if (data.test().empty()) data.set_test_fraction(data.test_fraction());
    for (const std::string& word : data.missing()) {
      Line("{}{} is read as a missing value, since data.missing lists it.", kNoteMark,
           Quoted(word));
    }
    yaml_ += SpecToYaml(spec);
  }

  void WriteInputs() {
    Line("  inputs:");
    if (std::ranges::count(survey_.columns, Profile::kUseless, &Profile::kind) ==
        std::ssize(survey_.columns)) {
      throw Invalid("{} has no column to learn from: any but {} is empty, constant or an id",
                    survey_.data.train(0), Quoted(survey_.target.name));
    }
    if (WriteGroup(Profile::kNumber, "numbers")) {
      Line("      # A missing number becomes the mean{}.",
           known_.has_exported() ? "" : ", beside a flag");
      WriteBins(std::ranges::count(survey_.columns, Profile::kNumber, &Profile::kind));
    }
    if (WriteGroup(Profile::kCategory, "categories")) {
      Line("      category: {{min_count: 2}}  # Missing, rare and new values share a token.");
    }
    for (const Profile& column : survey_.columns) {
      if (column.kind == Profile::kUseless) {
        Line("    {}{} is left out: {}.", kNoteMark, Quoted(column.name), column.reason);
      } else if (column.kind != Profile::kNumber && column.kind != Profile::kCategory) {
        Line("    - columns: {}  # {}", YamlText(column.name), column.reason);
        WriteEncoder(column);
      }
    }
  }

  // One input for all the columns of a kind, if there are any.
  bool WriteGroup(Profile::Kind kind, const char* name) {
    if (!Has(kind)) return false;
    Line("    - name: {}\n      columns:", name);
    for (const Profile& column : survey_.columns) {
      if (column.kind == kind) Line("        - {}  # {}", YamlText(column.name), column.reason);
    }
    return true;
  }

  // Each bin needs rows to learn from, and a wide table would have too many in all.
  void WriteBins(int64_t columns) {
    constexpr int64_t kRowsPerBin = 100;
    constexpr int64_t kBinsInAll = 1000;
    const int64_t bins = std::min({int64_t{64}, rows_ / kRowsPerBin, kBinsInAll / columns});
    if (bins < 4 || known_.has_exported()) return;
    Line("      number: {{bins: {}}}  # Lets each number bend the answer at many places.", bins);
  }

  void Layers(std::string_view layers) {
    if (!known_.has_exported()) Line("      layers: [{}]", layers);
  }

  void WriteEncoder(const Profile& column) {
    const bool fixed = column.shortest == column.longest;
    switch (column.kind) {
      case Profile::kDate:
        return Line(
            "      date: {{}}  # The time, and its place in the year, the week and the day.");
      case Profile::kText:
      case Profile::kCharacters:
      case Profile::kWordList:
        Line("      text: {{{}, min_count: 2{}}}",
             column.kind == Profile::kCharacters ? "unit: characters" : "lowercase: true",
             known_.has_exported() ? "" : ", ngrams: 2, buckets: 50000");
        return Layers("{bag: 32, init: {uniform: 0.05}}");
      case Profile::kDna: {
        // Where a motif lies may matter, so positions are kept where all rows have the same few.
        constexpr int64_t kLongestKept = 200;
        const bool kept =
            fixed && column.longest <= kLongestKept && survey_.rows == survey_.sampled_rows;
        Line("      alphabet: {{letters: ACGT{}}}",
             kept ? fmt::format(", length: {}", column.longest) : "");
        return Layers(
            fmt::format("{{conv: {{filters: 64, kernel: 8}}}}, relu, {{conv: {{filters: 64, "
                        "kernel: 8}}}}, relu, {}",
                        kept ? "flatten" : "{global_pool: max}"));
      }
      case Profile::kImageFiles:
        Line("      image: {{height: 64, width: 64}}  # Each is stretched to this size.");
        return Layers(
            "{conv: 16}, relu, max_pool, {conv: 32}, relu, max_pool, {conv: 64}, relu, max_pool, "
            "flatten");
      case Profile::kPixels: {
        Line("      image: {{}}");
        std::string layers = "{conv: 32}, relu, ";
        for (int64_t side = column.shortest; side >= 8; side /= 2) {
          layers += side >= 16 ? "max_pool, {conv: 64}, relu, " : "max_pool, ";
        }
        return Layers(layers + "flatten");
      }
      case Profile::kNumberList:
        return Layers(fixed ? "flatten" : "{gru: 64}, {global_pool: last}");
      default:
        return WriteBins(column.longest);
    }
  }

  void WriteTrunk() {
    if (known_.has_exported()) return;
    constexpr int64_t kRowsForWide = 1000;
    const int units = rows_ < kRowsForWide ? 64 : 256;
    Line("  trunk:  # Wider from {} rows on.", kRowsForWide);
    for (int i = 0; i < 2; ++i) Line("    - dense: {}\n    - relu\n    - dropout: 0.2", units);
  }

  void WriteTraining() {
    Line("\noptimizer:\n  algorithm: adamw\n  lr: 0.002\n  weight_decay: 0.5");
    Line("  schedule: cosine  # Falls to 0 over the epochs.");
    const int64_t batch =
        std::clamp<int64_t>(std::bit_floor<uint64_t>(rows_ / 100), 16, HasImages() ? 128 : 512);
    const int64_t steps_per_epoch = (rows_ + batch - 1) / batch;
    const int64_t steps = HasImages() || Has(Profile::kDna) ? 3000 : 8000;
    const int64_t epochs = std::clamp<int64_t>(steps / steps_per_epoch, 5, 500);
    Line("\ntrain:\n  batch_size: {}", batch);
    Line("  epochs: {}  # About {} steps: a small table takes more epochs to learn.", epochs,
         epochs * steps_per_epoch);
    if (survey_.data.validation().empty() && survey_.data.validation_fraction() == 0) return;
    Line("  early_stopping: {}  # Epochs with no gain in val/loss. The best snapshot is kept.",
         std::max<int64_t>(3, epochs / 3));
  }

  const Survey& survey_;
  const v1::ModelSpec& known_;
  int64_t rows_;  // To train on.
  std::string yaml_;
};

}  // namespace

std::string InferSpec(const v1::JobSpec& known, const std::string& target, v1::Head::Task task) {
  Survey survey = SurveyData(known.data(), target);
  const bool per_step =
      survey.target.kind == Profile::kNumberList || survey.target.kind == Profile::kWordList;
  if (per_step && !known.model().has_exported()) {
    throw Invalid(
        "the target {} holds lists, and no spec is inferred for a target at each step. Write one, "
        "with a model like that of examples/reber-lstm.yaml",
        Quoted(target));
  }
  if (const std::set<std::string> words = MissingWordsToList(survey, task); !words.empty()) {
    survey.data.mutable_missing()->Add(words.begin(), words.end());
    survey = SurveyData(survey.data, target);  // The list holds for every column.
  }
  return SpecWriter(survey, known.model()).Write(task);
}

}  // namespace reprise
