#pragma once

// The steps from which each kind of input and target is prepared.

#include "core/data/prepare/prepare.h"

namespace reprise {

// Fits, or checks, where the column has its values and how they are shaped.
void SettleLayout(const Column& column, const Preparation& work);

// Scales numbers to zero mean and unit deviation, or leaves them, and keeps missing ones NaN.
void ScaleNumbers(Column& column, bool standardize, const Preparation& work);
// Replaces missing numbers by the mean. With `flag`, adds one for each that training rows ever
// lack.
void FillMissing(Column& column, bool flag, const Preparation& work);
// Fits the edges of each number's bins. Numbers are spread over them once a batch is gathered.
void FitBins(const Column& column, int64_t bins, const Preparation& work);
// Replaces each date's text by the numbers that DateInput describes.
void DatesToNumbers(const v1::DateInput& spec, Column& column, const Preparation& work);
// Fits each channel's mean and deviation. Pixels stay bytes until a batch is gathered.
void MeasureImages(Column& column, const Preparation& work);

// Replaces words by ids from a vocabulary per column; 0 stands for an unknown word.
void NumberWords(Column& column, int64_t min_count, int64_t max_size, const Preparation& work);
// Replaces labels by their places among the sorted classes.
void NumberClasses(Column& column, const Preparation& work);

void PrepareText(const v1::TextInput& spec, Column& column, const Preparation& work);
void PrepareIds(const v1::IdsInput& spec, Column& column, const Preparation& work);
void PrepareAlphabet(const v1::AlphabetInput& spec, Column& column, const Preparation& work);

// The row that owns the value at this position.
int64_t RowOf(const Column& column, int64_t value);

}  // namespace reprise
