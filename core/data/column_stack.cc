#include "core/data/column_stack.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"

namespace reprise {
namespace {

// Writes each chunk's values into its own place within the rows that `out` gains.
template <class T>
void Interleave(std::span<Column> chunks, std::vector<T> Column::* values, std::vector<T>& out,
                double growth, const std::string& source) {
  const int64_t count = std::ssize(chunks);
  const int64_t each = std::ssize(chunks[0].*values);
  if (count == 1 && out.empty() && growth == 0) {
    out = std::move(chunks[0].*values);
    return;
  }
  const size_t start = out.size();
  const size_t size = start + each * count;
  if (size > out.capacity()) {
    // Room for the rest of the file at once, since growing would hold two copies for a moment.
    const double expected = static_cast<double>(size) + growth * static_cast<double>(each * count);
    CheckFitsInMemory(expected * sizeof(T), source);
    out.reserve(std::max(static_cast<size_t>(expected * 1.25), start * 2));
    PreferHugePages(out.data(), out.capacity() * sizeof(T));
  }
  out.resize(size);
  for (int64_t c = 0; c < count; ++c) {
    const T* in = (chunks[c].*values).data();
    for (int64_t i = 0; i < each; ++i) out[start + i * count + c] = in[i];
  }
}

void Recode(Column& chunk, Dictionary& dictionary) {
  std::vector<int32_t> recoded;
  for (const std::string& word : chunk.dictionary.words()) recoded.push_back(dictionary.Add(word));
  for (int32_t& code : chunk.codes) code = code == kMissing ? kMissing : recoded[code];
}

}  // namespace

void ColumnStack::AppendMissing(CellType type) {
  if (column_.is_list()) {
    column_.offsets.resize(column_.offsets.size() + missing_rows_, column_.offsets.back());
  } else if (type == CellType::kNumber) {
    column_.numbers.resize(column_.numbers.size() + missing_rows_ * column_.width(), NAN);
  } else {
    column_.codes.resize(column_.codes.size() + missing_rows_ * column_.width(), kMissing);
  }
  column_.rows += std::exchange(missing_rows_, 0);
}

void ColumnStack::Append(const Field& field, std::span<Column> chunks, int64_t rows,
                         int64_t rows_to_come, const std::string& source) {
  if (rows == 0) return;
  if (chunks.empty() || (chunks.size() == 1 && chunks[0].shape.empty())) {
    missing_rows_ += rows;
    return;
  }
  std::vector<int64_t> shape = chunks[0].shape;
  if (chunks.size() > 1) shape = {std::ssize(chunks)};
  for (size_t c = 0; c < chunks.size(); ++c) {
    if (chunks[c].shape.empty()) {
      ColumnStack filler;
      filler.missing_rows_ = rows;
      chunks[c] = filler.Finish({{field.columns[c]}, field.type});
    }
    if (chunks.size() > 1 && (chunks[c].width() != 1 || chunks[c].offsets != chunks[0].offsets)) {
      throw Invalid("{}: the column {} is not shaped like {}, so they cannot share an input",
                    source, Quoted(field.columns[c]), Quoted(field.columns[c == 0 ? 1 : 0]));
    }
    Recode(chunks[c], column_.dictionary);
  }

  const Column& first = chunks[0];
  if (column_.shape.empty()) {
    column_.shape = shape;
    if (first.is_list()) column_.offsets = {0};
  }
  if (column_.shape != shape || column_.is_list() != first.is_list()) {
    throw Invalid("{}: the column {} holds {}values of shape {}, but earlier rows {}of shape {}",
                  source, Quoted(field.columns[0]), first.is_list() ? "lists of " : "", shape,
                  column_.is_list() ? "lists " : "values ", column_.shape);
  }
  AppendMissing(field.type);

  const int64_t base = column_.begin(column_.rows);
  for (int64_t row = 1; first.is_list() && row <= rows; ++row) {
    column_.offsets.push_back(base + first.offsets[row]);
  }
  column_.children.insert(column_.children.end(), first.children.begin(), first.children.end());
  const double growth = static_cast<double>(rows_to_come) / static_cast<double>(rows);
  Interleave(chunks, &Column::numbers, column_.numbers, growth, source);
  Interleave(chunks, &Column::codes, column_.codes, growth, source);
  Interleave(chunks, &Column::pixels, column_.pixels, growth, source);
  column_.rows += rows;
}

Column ColumnStack::Finish(const Field& field) {
  if (column_.shape.empty()) column_.shape = {std::ssize(field.columns)};
  AppendMissing(field.type);
  return std::move(column_);
}

}  // namespace reprise
