#pragma once

#include <cstdint>

namespace reprise::kernels {

// A view of rows of floats, or of their transpose.
struct Matrix {
  float* data = nullptr;
  int64_t rows = 0;  // As stored, whether or not `transposed`.
  int64_t cols = 0;
  int64_t stride = cols;
  bool transposed = false;
  // Whether `rows` differs from batch to batch. Products then keep to a few sizes, because each
  // new size is compiled.
  bool ragged = false;

  float* Row(int64_t row) const { return data + row * stride; }

  Matrix T() const { return {data, rows, cols, stride, !transposed, ragged}; }
  Matrix Rows(int64_t first, int64_t count) const {
    return {Row(first), count, cols, stride, transposed, ragged};
  }
  Matrix Ragged(bool on = true) const { return {data, rows, cols, stride, transposed, on}; }
};

// Where a kernel leaves a parameter's gradient. Null for one that is frozen or absent.
struct GradientSink {
  float* data = nullptr;
  bool add = false;  // Whether an earlier gradient is already there.

  explicit operator bool() const { return data != nullptr; }
};

// Writes or adds each column's sum.
void SumRows(Matrix values, GradientSink sums);

// Copies the rows with these ids, one after another. A negative id gives zeros.
void GatherRows(Matrix table, const int64_t* ids, Matrix out);
// Adds each row of `values` to the table's row with its id. A negative id is passed over.
void ScatterAddRows(Matrix values, const int64_t* ids, Matrix table);

void Fill(Matrix values, float value);

}  // namespace reprise::kernels
