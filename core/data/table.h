#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/data/column.h"
#include "reprise/v1/data.pb.h"
#include "reprise/v1/model.pb.h"

namespace reprise {

enum class Split : uint8_t { kTrain, kValidation, kTest };
inline constexpr std::array kSplits{Split::kTrain, Split::kValidation, Split::kTest};

// Takes a line for the run's log.
using Notes = std::function<void(std::string_view)>;

// The columns that one input or head reads together.
struct Field {
  std::vector<std::string> columns;
  CellType type;
  // If above 0, only the file at this position in each split's list has it.
  int64_t file = 0;
  // If set, text names image files, and an array of bytes is pixels.
  const v1::ImageInput* image = nullptr;
};

// The rows that came from one file, or from one split of a generator.
struct Part {
  std::string source;
  Split split;
  int64_t begin;
  int64_t end;
  // Whether held-out rows are still to be drawn from it.
  bool divisible;
};

// All the rows of every split: a Column for each Field.
struct Table {
  std::vector<Column> columns;
  std::vector<Part> parts;
  // An estimate of the rows that `most_rows` left out.
  int64_t rows_unread = 0;
  // Of the pixels that came from files of their own; 0 where none did.
  uint64_t images_hash = 0;

  // "FILE, row N", for messages.
  std::string Locate(int64_t row) const;
};

// The share of each training file that goes to a split: 0 where it has files of its own.
double HeldOutShare(const v1::DataSpec& data, Split split);

// Reads or generates what the spec names. It may leave out what follows `most_rows` of a file.
Table ReadTable(const v1::DataSpec& data, const std::vector<Field>& fields, const Notes& notes,
                int64_t most_rows = INT64_MAX);

// The names of a file's columns. Knowing one of them helps to tell a header from a title.
std::vector<std::string> ListColumns(const v1::DataSpec& data, const std::string& file,
                                     const std::string& known);

}  // namespace reprise
