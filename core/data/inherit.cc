#include "core/data/inherit.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/spec/fields.h"
#include "core/spec/metric_names.h"

namespace reprise {
namespace {

// Those that decide what a stored number or token means. Augmentation and lengths may change.
std::string MeaningfulSettings(const v1::Input& input) {
  const v1::NumberInput& number = input.number();
  const v1::TextInput& text = input.text();
  if (input.has_number())
    return fmt::format("standardize: {}, bins: {}", number.standardize(), number.bins());
  if (input.has_category()) return fmt::format("min_count: {}", input.category().min_count());
  if (input.has_alphabet()) return fmt::format("letters: {}", input.alphabet().letters());
  if (!input.has_text()) return "";
  return fmt::format(
      "unit: {}, lowercase: {}, min_count: {}, max_vocabulary: {}, ngrams: {}, buckets: {}",
      text.unit() == v1::TextInput::UNIT_WORDS ? "words" : "characters", text.lowercase(),
      text.min_count(), text.max_vocabulary(), text.ngrams(), text.buckets());
}

// `fitted` comes with its name, kind, columns and settings, and the rest is taken from `known`.
bool TakeOver(std::string_view sort, const google::protobuf::RepeatedPtrField<v1::Fitted>& known,
              v1::Fitted& fitted) {
  const auto before = std::ranges::find(known, fitted.name(), &v1::Fitted::name);
  if (before == known.end()) return false;
  const auto refuse = [&](std::string_view how, const auto& then, const auto& now) {
    throw Invalid(
        "the {} {} was trained {} {}, not {}. Give it that again, or a new `name` to start afresh",
        sort, Quoted(fitted.name()), how, then, now);
  };
  if (before->kind() != fitted.kind()) refuse("as", before->kind(), fitted.kind());
  if (before->settings() != fitted.settings())
    refuse("with", "{" + before->settings() + "}", "{" + fitted.settings() + "}");
  // A lone column may go by another name in another file. Among several, a name is a meaning.
  if (fitted.columns_size() > 1 && !std::ranges::equal(before->columns(), fitted.columns())) {
    refuse("on the columns", before->columns(), fitted.columns());
  }
  if (before->has_position() && before->position() != fitted.position()) {
    refuse("at the position", before->position(), fitted.position());
  }
  v1::Fitted own = std::exchange(fitted, *before);
  fitted.clear_columns();
  fitted.clear_layers();
  fitted.MergeFrom(own);
  return true;
}

}  // namespace

bool Inherit(const v1::Input& input, int64_t position, const v1::Preprocessing& inherited,
             v1::Fitted& fitted) {
  fitted.set_name(input.name());
  fitted.set_kind(KindOf(input));
  fitted.set_settings(MeaningfulSettings(input));
  fitted.set_position(position);
  *fitted.mutable_columns() = input.columns();
  for (const v1::Layer& layer : input.layers()) fitted.add_layers(layer.name());
  return TakeOver("input", inherited.inputs(), fitted);
}

bool Inherit(const v1::Head& head, const v1::Preprocessing& inherited, v1::Fitted& fitted) {
  fitted.set_name(head.name());
  fitted.set_kind(TaskWord(head));
  if (head.task() == v1::Head::TASK_REGRESSION)
    fitted.set_settings(fmt::format("standardize: {}", head.standardize()));
  *fitted.mutable_columns() = head.target();
  return TakeOver("target", inherited.heads(), fitted);
}

}  // namespace reprise
