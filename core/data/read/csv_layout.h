#pragma once

#include <arrow/csv/options.h>

#include <string>
#include <string_view>
#include <vector>

#include "core/data/read/readers.h"

namespace reprise {

// How a file of delimited text is laid out.
struct CsvLayout {
  char delimiter = ',';
  std::vector<std::string> names;
  // Where the first row of values starts, after any title and the header.
  size_t body_offset = 0;
  bool decimal_comma = false;
};

// Works the layout out from the file's first whole lines. Throws where it is ambiguous.
CsvLayout FindCsvLayout(std::string_view sample, const Reading& reading);

// One record: a line, or several where a quoted field holds line breaks.
struct CsvRecord {
  std::string_view text;  // With its line break.
  std::vector<std::string> fields;
};

// Parses the record with which the text starts.
CsvRecord FirstRecord(std::string_view text, char delimiter);

// Whether a record holds nothing but delimiters and white space.
bool IsBlankRecord(std::string_view text, char delimiter);

arrow::csv::ParseOptions CsvOptions(char delimiter);

// A field that Arrow did not see as quoted, without quotes that follow a space: `a, "b"`.
std::string_view Unquoted(std::string_view field);

int64_t CountLineBreaks(std::string_view text);

}  // namespace reprise
