#include "core/data/read/csv_layout.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <arrow/csv/parser.h>

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/data/read/arrow_status.h"
#include "core/data/read/cells.h"
#include "core/data/read/column_names.h"
#include "core/data/read/input.h"

namespace reprise {
namespace {

// The records that are not blank, up to a count.
std::vector<CsvRecord> LeadingRecords(std::string_view text, CsvDialect dialect, size_t count) {
  std::vector<CsvRecord> records;
  while (!text.empty() && records.size() < count) {
    CsvRecord record = FirstRecord(text, dialect);
    text.remove_prefix(record.text.size());
    if (!IsBlankRecord(record.text, dialect)) records.push_back(std::move(record));
  }
  return records;
}

// The commonest number of fields, and the share of the records that have it.
std::pair<size_t, double> UsualWidth(const std::vector<CsvRecord>& records) {
  std::map<size_t, double> shares;
  for (const CsvRecord& record : records) {
    shares[record.fields.size()] += 1 / static_cast<double>(records.size());
  }
  std::pair<size_t, double> usual{1, 0};
  for (const auto& [width, share] : shares) {
    if (share >= usual.second) usual = {width, share};
  }
  return usual;
}

// The delimiter that splits the most records alike. A comma loses ties, since it is also a decimal
// mark and common in text.
char FindDelimiter(std::string_view sample, bool quotes) {
  constexpr size_t kRecords = 50;
  char best = ',';
  double best_share = 0;
  for (const char delimiter : {'\t', ';', '|', ','}) {
    const auto [width, share] = UsualWidth(LeadingRecords(sample, {delimiter, quotes}, kRecords));
    if (width > 1 && share > best_share + 1e-9) {
      best = delimiter;
      best_share = share;
    }
  }
  return best;
}

bool HasHeader(const v1::DataSpec& data) {
  return data.has_header() ? data.header() : data.columns().empty();
}

// A title fills few of a table's fields, and names none of its columns.
bool IsTitle(const CsvRecord& record, size_t width, const Reading& reading) {
  const size_t filled = record.fields.size() - std::ranges::count(record.fields, "");
  if (!HasHeader(reading.data)) return filled == 1 && record.fields.size() < width;
  const absl::flat_hash_set<std::string_view> fields(record.fields.begin(), record.fields.end());
  const bool names_a_column = std::ranges::any_of(
      reading.requests, [&](const Request& request) { return fields.contains(request.column); });
  return !names_a_column && width > 1 && (filled == 1 || filled * 2 <= width);
}

// Whether the number columns use a decimal comma. `1,234` alone could mean two things.
bool FindDecimalComma(std::span<const CsvRecord> rows, const CsvLayout& layout,
                      const Reading& reading) {
  if (reading.data.has_decimal()) return reading.data.decimal() == ",";
  const CellReader with_point(reading.data, /*decimal_comma=*/false);
  const CellReader with_comma(reading.data, /*decimal_comma=*/true);
  int64_t only_point = 0;
  int64_t only_comma = 0;
  std::string ambiguous;
  const std::vector<int> positions = FindColumns(reading.requests, layout.names, reading.file);
  for (size_t i = 0; i < positions.size(); ++i) {
    const Request& request = reading.requests[i];
    if (request.type != CellType::kNumber) continue;
    for (const CsvRecord& row : rows) {
      if (row.fields.size() != layout.names.size()) continue;
      const std::string& cell = row.fields[positions[i]];
      const bool has_comma = absl::StrContains(cell, ',');
      if (!has_comma && !absl::StrContains(cell, '.')) continue;
      const bool point = with_point.Number(cell).has_value();
      const bool comma = with_comma.Number(cell).has_value();
      only_point += static_cast<int>(point && !comma);
      only_comma += static_cast<int>(comma && !point);
      if (point && comma && ambiguous.empty() && (has_comma || layout.dialect.delimiter == ';')) {
        ambiguous = fmt::format("{} in the column {}", Quoted(cell), Quoted(request.column));
      }
    }
  }
  if (only_point + only_comma == 0 && !ambiguous.empty()) {
    throw Invalid(
        R"({}: {} could hold a decimal mark or a thousands mark; set data.decimal to "." or ",")",
        reading.file, ambiguous);
  }
  return only_comma > only_point;
}

}  // namespace

arrow::csv::ParseOptions CsvOptions(CsvDialect dialect) {
  arrow::csv::ParseOptions options;
  options.delimiter = dialect.delimiter;
  options.quoting = dialect.quotes;
  options.newlines_in_values = true;
  return options;
}

std::string_view Unquoted(std::string_view field, CsvDialect dialect) {
  if (!dialect.quotes || !field.starts_with(' ')) return field;
  field = Trimmed(field);
  const bool quoted = field.size() >= 2 && field.starts_with('"') && field.ends_with('"');
  return quoted ? field.substr(1, field.size() - 2) : field;
}

CsvRecord FirstRecord(std::string_view text, CsvDialect dialect) {
  arrow::csv::ParseOptions options = CsvOptions(dialect);
  options.ignore_empty_lines = false;
  arrow::csv::BlockParser parser(options, /*num_cols=*/-1, /*first_row=*/-1, /*max_num_rows=*/1);
  uint32_t size = 0;
  Unwrap(parser.ParseFinal(text, &size), "a record");
  CsvRecord record{.text = text.substr(0, size)};
  Unwrap(parser.VisitLastRow([&](const uint8_t* data, uint32_t length, bool quoted) {
    const std::string_view field(reinterpret_cast<const char*>(data), length);
    record.fields.emplace_back(Trimmed(quoted ? field : Unquoted(field, dialect)));
    return arrow::Status::OK();
  }),
         "a record");
  return record;
}

bool IsBlankRecord(std::string_view text, CsvDialect dialect) {
  return std::ranges::all_of(text, [&](char c) {
    return c == dialect.delimiter || (c == '"' && dialect.quotes) || c == ' ' || c == '\t' ||
           c == '\r' || c == '\n' || c == '\x1a';
  });
}

size_t FindStrayQuote(std::string_view records, char delimiter) {
  constexpr size_t kNone = std::string_view::npos;
  const auto ends_field = [&](char c) { return c == delimiter || c == '\r' || c == '\n'; };
  for (size_t at = 0; (at = records.find('"', at)) != kNone;) {
    const size_t open = at++;
    if (open > 0 && !ends_field(records[open - 1])) continue;
    while ((at = records.find('"', at)) != kNone && records.substr(at + 1).starts_with('"'))
      at += 2;
    if (at == kNone) break;
    const std::string_view field = records.substr(open, at++ - open);
    while (at < records.size() && records[at] == ' ' && delimiter != ' ') ++at;
    if (at < records.size() && !ends_field(records[at]) && CountLineBreaks(field) > 0) return open;
  }
  return kNone;
}

int64_t CountLineBreaks(std::string_view text) {
  const int64_t feeds = CountByte(text, '\n');
  return feeds > 0 ? feeds : CountByte(text, '\r');
}

CsvLayout FindCsvLayout(std::string_view sample, const Reading& reading) {
  const v1::DataSpec& data = reading.data;
  CsvLayout layout;
  layout.dialect.quotes = !data.has_quotes() || data.quotes();
  layout.dialect.delimiter =
      data.has_delimiter() ? data.delimiter()[0] : FindDelimiter(sample, layout.dialect.quotes);
  constexpr size_t kSampledRecords = 1000;
  const std::vector<CsvRecord> records = LeadingRecords(sample, layout.dialect, kSampledRecords);
  const size_t width = UsualWidth(records).first;
  auto row = std::ranges::find_if_not(
      records, [&](const CsvRecord& record) { return IsTitle(record, width, reading); });
  if (records.empty()) throw Invalid("{} is empty", reading.file);
  if (row == records.end()) row = records.begin();
  for (auto title = records.begin(); title != row; ++title) {
    reading.notes(
        fmt::format("{}: skipped the title {}", reading.file, Quoted(Trimmed(title->text))));
  }

  const bool named = !data.columns().empty() || !HasHeader(data);
  layout.names = named ? NamesWithoutHeader(data, width) : row->fields;
  layout.body_offset = row->text.data() - sample.data();
  // With nothing to train on, the rows are to be answered, and each answer is known by its place.
  layout.keeps_blank_rows = data.train().empty();
  if (HasHeader(data) || layout.names == row->fields) {
    layout.body_offset += row++->text.size();
  } else if (layout.keeps_blank_rows && row == records.begin()) {
    layout.body_offset = 0;
  }
  if (reading.take_names) return layout;
  layout.decimal_comma = FindDecimalComma({row, records.end()}, layout, reading);
  return layout;
}

}  // namespace reprise
