#include "core/data/dataset.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/describe.h"
#include "core/data/inherit.h"
#include "core/data/prepare/prepare.h"

namespace reprise {
namespace {

std::vector<Field> FieldsOf(const v1::ModelSpec& model) {
  std::vector<Field> fields;
  for (const v1::Input& input : model.inputs()) {
    const bool text = !input.has_number() && !input.has_ids();
    fields.push_back({{input.columns().begin(), input.columns().end()},
                      text ? CellType::kText : CellType::kNumber,
                      0,
                      input.has_image() ? &input.image() : nullptr});
  }
  for (const v1::Head& head : model.heads()) {
    const bool text = head.task() == v1::Head::TASK_CLASSIFICATION;
    fields.push_back({{head.target().begin(), head.target().end()},
                      text ? CellType::kText : CellType::kNumber,
                      head.file()});
  }
  return fields;
}

// The place of the strata's column among the fields, to which it is added if no head reads it.
size_t FieldOf(const v1::Strata& strata, std::vector<Field>& fields) {
  const auto found = std::ranges::find_if(fields, [&](const Field& field) {
    return field.columns == std::vector{strata.column()} && field.type == CellType::kText &&
           field.file == strata.file();
  });
  if (found != fields.end()) return found - fields.begin();
  fields.push_back({{strata.column()}, CellType::kText, strata.file()});
  return fields.size() - 1;
}

// The first target of one class an example, if there is one.
v1::Strata ChooseStrata(const v1::ModelSpec& model, const Table& table) {
  v1::Strata strata;
  for (int i = 0; i < model.heads_size() && !strata.has_column(); ++i) {
    const v1::Head& head = model.heads(i);
    if (head.task() == v1::Head::TASK_CLASSIFICATION &&
        !table.columns[model.inputs_size() + i].is_list()) {
      strata.set_column(head.target(0));
      strata.set_file(head.file());
    }
  }
  return strata;
}

void CheckUnseenLabels(const Dataset& dataset, int head, const Notes& notes) {
  const Column& labels = dataset.targets[head];
  const v1::Fitted& fitted = dataset.preprocessing.heads(head);
  if (labels.dictionary.words().empty()) return;
  constexpr std::array kNames{"training", "validation", "test"};
  for (const Split split : kSplits) {
    int64_t present = 0;
    int64_t unseen = 0;
    ForEachValue(labels, dataset.rows(split), [&](int64_t value) {
      present += static_cast<int>(labels.codes[value] != kMissing);
      unseen += static_cast<int>(labels.codes[value] == kUnseen);
    });
    if (unseen == 0) continue;
    constexpr size_t kShown = 6;
    const auto& classes = fitted.vocabularies(0).words();
    const std::string found = fmt::format(
        "{} of the {} {} labels of {} are not among its classes: the data has {}, and the classes "
        "are {}",
        unseen, present, kNames[static_cast<int>(split)], Quoted(fitted.name()),
        QuoteFirst(kShown, labels.dictionary.words()),
        QuoteFirst(kShown, std::vector<std::string>(classes.begin(), classes.end())));
    if (split == Split::kTrain) {
      throw Invalid("{}. Give the head a new `name`, so that it starts afresh", found);
    }
    if (unseen * 2 > present) throw Invalid("{}. Spell them alike in every file", found);
    notes(found + ". They count as wrong");
  }
}

// A target at each step must line up with the steps of some input.
void CheckTargetSteps(const Dataset& dataset, int head, const Table& table) {
  const Column& target = dataset.targets[head];
  for (int64_t row = 0; target.is_list() && row < target.rows; ++row) {
    const auto fits = [&](const Column& input) {
      return input.is_list() && input.length(row) == target.length(row);
    };
    if (target.length(row) > 0 && std::ranges::none_of(dataset.inputs, fits)) {
      throw Invalid(
          "{}: the target {} has {} steps, but no input has as many. Give it a value or null at "
          "each step",
          table.Locate(row), Quoted(dataset.preprocessing.heads(head).name()), target.length(row));
    }
  }
}

}  // namespace

Dataset LoadDataset(const v1::JobSpec& spec, const v1::Preprocessing& inherited,
                    const Notes& notes) {
  const v1::ModelSpec& model = spec.model();
  std::vector<Field> fields = FieldsOf(model);
  const bool divides =
      !spec.data().train().empty() &&
      HeldOutShare(spec.data(), Split::kValidation) + HeldOutShare(spec.data(), Split::kTest) > 0;
  if (divides && inherited.strata().has_column()) FieldOf(inherited.strata(), fields);
  Table table = ReadTable(spec.data(), fields, notes);
  Dataset dataset{.images_hash = table.images_hash};
  if (inherited.has_program()) *dataset.preprocessing.mutable_program() = inherited.program();
  const v1::Strata strata =
      inherited.has_strata() ? inherited.strata() : ChooseStrata(model, table);
  *dataset.preprocessing.mutable_strata() = strata;
  dataset.split_rows = SplitTable(
      spec.data(), table,
      divides && strata.has_column() ? &table.columns[FieldOf(strata, fields)] : nullptr);
  if (HeldOutShare(spec.data(), Split::kValidation) > 0 &&
      dataset.rows(Split::kValidation).empty()) {
    throw Invalid(
        "the data has too few rows to hold any out for validation; raise "
        "data.validation_fraction, or set it to 0");
  }

  const auto preparation = [&](const char* sort, bool is_inherited, v1::Fitted& fitted) {
    return Preparation{
        .subject = fmt::format("the {} {}", sort, Quoted(fitted.name())),
        .fit_rows = is_inherited ? std::span<const int64_t>() : dataset.rows(Split::kTrain),
        .locate = [&](int64_t row) { return table.Locate(row); },
        .fitted = fitted};
  };
  auto column = table.columns.begin();
  const auto note_look_alikes = [&](const std::string& name) {
    const std::string found = column->is_list() ? "" : DescribeLookAlikes(*column);
    if (!found.empty()) notes(fmt::format("in {}, {}", Quoted(name), found));
  };
  for (const v1::Input& input : model.inputs()) {
    if (input.has_category()) note_look_alikes(input.name());
    v1::Fitted& fitted = *dataset.preprocessing.add_inputs();
    const bool is_inherited = Inherit(input, std::ssize(dataset.inputs), inherited, fitted);
    PrepareInput(input, dataset.inputs.emplace_back(std::move(*column++)),
                 preparation("input", is_inherited, fitted));
  }
  for (int i = 0; i < model.heads_size(); ++i) {
    note_look_alikes(model.heads(i).name());
    v1::Fitted& fitted = *dataset.preprocessing.add_heads();
    PrepareTarget(model.heads(i), dataset.targets.emplace_back(std::move(*column++)),
                  preparation("target", Inherit(model.heads(i), inherited, fitted), fitted));
    CheckUnseenLabels(dataset, i, notes);
    CheckTargetSteps(dataset, i, table);
  }
  return dataset;
}

}  // namespace reprise
