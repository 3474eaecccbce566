#pragma once

// Preprocessing: turns a column as read into what the model takes, in place.

#include <functional>
#include <span>
#include <string>

#include "core/data/column.h"
#include "reprise/v1/model.pb.h"
#include "reprise/v1/snapshot.pb.h"

namespace reprise {

struct Preparation {
  // What the column is for, such as `input "age"`, for messages.
  std::string subject;
  // The rows to fit on. Empty where `fitted` is already filled in, from a snapshot.
  std::span<const int64_t> fit_rows;
  std::function<std::string(int64_t row)> locate;
  v1::Fitted& fitted;

  bool fitting() const { return !fit_rows.empty(); }
};

void PrepareInput(const v1::Input& input, Column& column, const Preparation& work);
void PrepareTarget(const v1::Head& head, Column& column, const Preparation& work);

// Calls `visit` with the position of each value of these rows.
template <class Visit>
void ForEachValue(const Column& column, std::span<const int64_t> rows, Visit visit) {
  for (const int64_t row : rows) {
    for (int64_t i = column.begin(row); i < column.begin(row + 1); ++i) visit(i);
  }
}

}  // namespace reprise
