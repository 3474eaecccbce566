#include "core/data/prepare/prepare.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/data/prepare/steps.h"

namespace reprise {
namespace {

void RefuseImages(const Column& column, const Preparation& work) {
  if (!column.pixels.empty()) {
    throw Invalid("{} reads a column of images, which needs an `image` input", work.subject);
  }
}

void PrepareNumbers(const v1::NumberInput& spec, Column& column, const Preparation& work) {
  RefuseImages(column, work);
  for (int64_t row = 0; row < column.rows; ++row) {
    if (column.length(row) == 0) {
      throw Invalid("{}: the list for {} is empty", work.locate(row), work.subject);
    }
  }
  SettleLayout(column, work);
  ScaleNumbers(column, spec.standardize(), work);
  if (spec.has_bins() && work.fitting()) FitBins(column, spec.bins(), work);
  FillMissing(column, spec.flag_missing(), work);
}

void PrepareCategories(const v1::CategoryInput& spec, Column& column, const Preparation& work) {
  if (column.is_list()) throw Invalid("{} reads lists, which need a `text` input", work.subject);
  SettleLayout(column, work);
  NumberWords(column, spec.min_count(), INT32_MAX, work);
}

void CheckBinary(const Column& column, const Preparation& work) {
  const auto bad = std::ranges::find_if(
      column.numbers, [](float value) { return !std::isnan(value) && value != 0 && value != 1; });
  if (bad == column.numbers.end()) return;
  throw Invalid("{}: {} is binary, so it takes 0 or 1, not {}",
                work.locate(RowOf(column, (bad - column.numbers.begin()) / column.width())),
                work.subject, *bad);
}

}  // namespace

int64_t RowOf(const Column& column, int64_t value) {
  if (!column.is_list()) return value;
  return std::ranges::upper_bound(column.offsets, value) - column.offsets.begin() - 1;
}

void SettleLayout(const Column& column, const Preparation& work) {
  v1::Fitted::Extent extent =
      column.is_list() ? v1::Fitted::EXTENT_STEP : v1::Fitted::EXTENT_EXAMPLE;
  if (!column.children.empty()) extent = v1::Fitted::EXTENT_NODE;
  v1::Fitted& fitted = work.fitted;
  if (work.fitting()) {
    fitted.set_extent(extent);
    fitted.mutable_shape()->Assign(column.shape.begin(), column.shape.end());
    bool alike = extent == v1::Fitted::EXTENT_STEP;
    for (int64_t row = 1; alike && row < column.rows; ++row) {
      alike = column.length(row) == column.length(0);
    }
    if (alike) fitted.set_steps(column.length(0));
  } else if (extent != fitted.extent() || !std::ranges::equal(column.shape, fitted.shape())) {
    throw Invalid("{} was fitted on {} of shape {}, but this data has {} of shape {}", work.subject,
                  fitted.extent() == v1::Fitted::EXTENT_EXAMPLE ? "values" : "lists",
                  fitted.shape(), column.is_list() ? "lists" : "values", column.shape);
  }
  // New data may break a length that all the fitted rows shared.
  for (int64_t row = 0; fitted.has_steps() && row < column.rows; ++row) {
    if (column.length(row) != fitted.steps()) fitted.clear_steps();
  }
}

void PrepareInput(const v1::Input& input, Column& column, const Preparation& work) {
  switch (input.kind_case()) {
    case v1::Input::kCategory:
      return PrepareCategories(input.category(), column, work);
    case v1::Input::kText:
      return PrepareText(input.text(), column, work);
    case v1::Input::kIds:
      RefuseImages(column, work);
      return PrepareIds(input.ids(), column, work);
    case v1::Input::kAlphabet:
      return PrepareAlphabet(input.alphabet(), column, work);
    case v1::Input::kImage:
      return MeasureImages(column, work);
    case v1::Input::kDate: {
      DatesToNumbers(input.date(), column, work);
      v1::NumberInput numbers;
      numbers.set_flag_missing(true);
      return PrepareNumbers(numbers, column, work);
    }
    case v1::Input::kNumber:
    case v1::Input::KIND_NOT_SET:
      return PrepareNumbers(input.number(), column, work);
  }
}

void PrepareTarget(const v1::Head& head, Column& column, const Preparation& work) {
  RefuseImages(column, work);
  SettleLayout(column, work);
  if (head.task() == v1::Head::TASK_CLASSIFICATION) return NumberClasses(column, work);
  if (head.task() == v1::Head::TASK_BINARY) CheckBinary(column, work);
  ScaleNumbers(column, head.task() == v1::Head::TASK_REGRESSION && head.standardize(), work);
}

}  // namespace reprise
