#pragma once

#include <arrow/csv/options.h>

#include <string>
#include <string_view>
#include <vector>

#include "core/data/read/readers.h"

namespace reprise {

// How text divides into fields.
struct CsvDialect {
  char delimiter = ',';
  bool quotes = true;  // Whether they may enclose a field.
};

// How a file of delimited text is laid out.
struct CsvLayout {
  CsvDialect dialect;
  // Whether a row with no value in it is a row all the same, unless it trails the others.
  bool keeps_blank_rows = false;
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
CsvRecord FirstRecord(std::string_view text, CsvDialect dialect);

// Whether a record holds nothing but delimiters and white space.
bool IsBlankRecord(std::string_view text, CsvDialect dialect);

arrow::csv::ParseOptions CsvOptions(CsvDialect dialect);

// A field that Arrow did not see as quoted, without quotes that follow a space: `a, "b"`.
std::string_view Unquoted(std::string_view field, CsvDialect dialect);

// Where a quote opens that closes on a later line, in the middle of a field; or npos. Such a pair
// is two stray marks, which would make one cell of all the rows between them.
size_t FindStrayQuote(std::string_view records, char delimiter);

int64_t CountLineBreaks(std::string_view text);

}  // namespace reprise
