#pragma once

#include <cstdint>

#include "core/kernels/matrix.h"

namespace reprise::kernels {

// Each row of `out` is the mean of the table's rows for `length` ids. Negative ids do not count.
void MeanOfRows(Matrix table, const int64_t* ids, int64_t length, Matrix out);

// Gives each id a place, the same for equal ids, in order of first appearance; a negative id gets
// -1. Writes the distinct ids and returns their count.
int64_t NumberDistinct(const int64_t* ids, int64_t count, int64_t* places, int64_t* distinct);

// Adds each row of `dy`, shared evenly among its `length` ids, to the rows of `out` at their
// places.
void SpreadOverRows(Matrix dy, const int64_t* places, int64_t length, Matrix out);

}  // namespace reprise::kernels
