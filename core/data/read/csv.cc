#include <arrow/buffer.h>
#include <arrow/csv/chunker.h>
#include <arrow/csv/parser.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <future>

#include "core/base/text.h"
#include "core/data/read/arrow_status.h"
#include "core/data/read/cells.h"
#include "core/data/read/column_names.h"
#include "core/data/read/csv_layout.h"
#include "core/data/read/input.h"

namespace reprise {
namespace {

constexpr int64_t kCsvBlock = 1 << 20;
constexpr int64_t kMaxRecordBytes = 64 << 20;
constexpr std::string_view kQuoteAdvice =
    "If quotes are part of the text, set data.quotes=false, or quote the field and write each "
    "twice";

// Turns blocks of whole records into columns. Safe to call from several threads.
class CsvConverter {
 public:
  CsvConverter(const CsvLayout& layout, const Reading& reading)
      : layout_(layout),
        reading_(reading),
        cells_(reading.data, layout.decimal_comma),
        positions_(FindColumns(reading.requests, layout.names, reading.file)) {}

  std::vector<Column> Convert(std::string_view block, int64_t first_line) const {
    CheckQuotes(block, first_line);
    arrow::csv::ParseOptions options = CsvOptions(layout_.dialect);
    options.invalid_row_handler = [&](const arrow::csv::InvalidRow& row) {
      return IsPassedOver(row.text) ? arrow::csv::InvalidRowResult::Skip
                                    : arrow::csv::InvalidRowResult::Error;
    };
    arrow::csv::BlockParser parser(options, static_cast<int>(layout_.names.size()),
                                   /*first_row=*/-1, std::numeric_limits<int32_t>::max());
    uint32_t parsed = 0;
    if (!parser.ParseFinal(block, &parsed).ok()) ThrowFirstFault(block, first_line);

    const std::vector<bool> blank = BlankRows(parser);
    std::vector<Column> chunk;
    for (size_t i = 0; i < positions_.size(); ++i) {
      Column& column = chunk.emplace_back(ScalarColumn());
      const bool numbers = reading_.requests[i].type == CellType::kNumber;
      if (numbers) column.numbers.reserve(blank.size());
      ForEachCell(parser, positions_[i], [&](size_t row, std::string_view cell) {
        if (blank[row]) return;
        ++column.rows;
        if (!numbers) return column.codes.push_back(cells_.Word(cell, column.dictionary));
        if (double plain = 0; cells_.PlainNumber(cell, plain)) {
          return column.numbers.push_back(static_cast<float>(plain));
        }
        const std::optional<float> number = cells_.Number(cell);
        if (!number) ThrowFirstFault(block, first_line);
        column.numbers.push_back(*number);
      });
    }
    return chunk;
  }

 private:
  void CheckQuotes(std::string_view block, int64_t first_line) const {
    if (!layout_.dialect.quotes) return;
    const size_t stray = FindStrayQuote(block, layout_.dialect.delimiter);
    if (stray == std::string_view::npos) return;
    throw Invalid("{}, line {}: a quote opens here and closes within a field of a later line. {}",
                  reading_.file, first_line + CountLineBreaks(block.substr(0, stray)),
                  kQuoteAdvice);
  }

  bool IsPassedOver(std::string_view record) const {
    return layout_.keeps_blank_rows ? Trimmed(record).empty()
                                    : IsBlankRecord(record, layout_.dialect);
  }

  template <class Visit>
  void ForEachCell(const arrow::csv::BlockParser& parser, int column, Visit visit) const {
    size_t row = 0;
    Unwrap(parser.VisitColumn(
               column,
               [&](const uint8_t* data, uint32_t size, bool quoted) {
                 const std::string_view cell(reinterpret_cast<const char*>(data), size);
                 visit(row++,
                       quoted || !cell.starts_with(' ') ? cell : Unquoted(cell, layout_.dialect));
                 return arrow::Status::OK();
               }),
           reading_.file);
  }

  // Spreadsheets save an empty row as delimiters alone.
  std::vector<bool> BlankRows(const arrow::csv::BlockParser& parser) const {
    std::vector<bool> blank(parser.num_rows(), !layout_.keeps_blank_rows);
    if (layout_.keeps_blank_rows) return blank;
    size_t count = blank.size();
    for (int column = 0; column < parser.num_cols() && count > 0; ++column) {
      ForEachCell(parser, column, [&](size_t row, std::string_view cell) {
        if (blank[row] && !IsBlankRecord(cell, {' ', layout_.dialect.quotes})) {
          blank[row] = false;
          --count;
        }
      });
    }
    return blank;
  }

  // The slow way through a block that is known to be faulty, which can count its lines.
  [[noreturn]] void ThrowFirstFault(std::string_view block, int64_t line) const {
    while (!block.empty()) {
      const CsvRecord record = FirstRecord(block, layout_.dialect);
      if (!IsPassedOver(record.text)) CheckRecord(record, line);
      line += CountLineBreaks(record.text);
      block.remove_prefix(record.text.size());
    }
    throw Invalid("{} is malformed before line {}", reading_.file, line);
  }

  void CheckRecord(const CsvRecord& record, int64_t line) const {
    if (record.fields.size() != layout_.names.size()) {
      throw Invalid("{}, line {}: {} fields, but the table has {} columns: {}", reading_.file, line,
                    record.fields.size(), layout_.names.size(), Quoted(Trimmed(record.text)));
    }
    for (size_t i = 0; i < positions_.size(); ++i) {
      const Request& request = reading_.requests[i];
      const std::string& cell = record.fields[positions_[i]];
      if (request.type == CellType::kNumber && !cells_.Number(cell)) {
        throw Invalid("{}, line {}, column {}: {}", reading_.file, line, Quoted(request.column),
                      NotANumber(cell));
      }
    }
  }

  const CsvLayout& layout_;
  const Reading& reading_;
  CellReader cells_;
  std::vector<int> positions_;
};

// The length of the whole records with which the text starts.
size_t WholeRecords(std::string_view text, CsvDialect dialect, const std::string& file) {
  arrow::csv::ParseOptions options = CsvOptions(dialect);
  options.newlines_in_values = text.find('"') != std::string_view::npos;  // Far faster if not.
  std::shared_ptr<arrow::Buffer> whole;
  std::shared_ptr<arrow::Buffer> partial;
  Unwrap(arrow::csv::MakeChunker(options)->Process(std::make_shared<arrow::Buffer>(text), &whole,
                                                   &partial),
         file);
  return whole->size();
}

// The length of whole records, without the lines of delimiters alone with which they end.
size_t FilledRecords(std::string_view records, char delimiter) {
  const size_t last = records.find_last_not_of(std::string(" \t\r\n\x1a") + delimiter);
  if (last == std::string_view::npos) return 0;
  return std::min(records.size(),
                  records.find_first_not_of("\r\n", records.find_first_of("\r\n", last)));
}

// A block on its way to becoming columns.
struct PendingBlock {
  int64_t bytes;
  std::future<std::vector<Column>> columns;
};

// A last row that looks like totals may be an example after all, so it is kept, with a note.
void NoteTotals(const std::string& last_line, const Reading& reading) {
  if (!RE2::PartialMatch(last_line, R"((?i)^\W*(grand )?(totals?|sum)\b)")) return;
  reading.notes(
      fmt::format("{}: its last row, {}, looks like totals; remove it unless it is an example",
                  reading.file, Quoted(last_line)));
}

}  // namespace

void ReadCsv(const Reading& reading) {
  TextFile file(reading.file, reading.data.encoding());
  std::string buffer;
  bool more = file.Read(buffer, kCsvBlock) && file.Read(buffer, kCsvBlock);
  const size_t sample = more ? buffer.find_last_of("\r\n") + 1 : 0;
  if (more && sample == 0 && reading.data.columns().empty()) {
    throw Invalid("{}: its first line, which shows the columns, passes the limit of {} MB",
                  reading.file, 2 * kCsvBlock >> 20);
  }
  const CsvLayout layout = FindCsvLayout(
      std::string_view(buffer).substr(0, sample > 0 ? sample : buffer.size()), reading);
  if (reading.take_names) return reading.take_names(layout.names);
  int64_t line = 1 + CountLineBreaks(std::string_view(buffer).substr(0, layout.body_offset));
  buffer.erase(0, layout.body_offset);

  // Blocks are converted side by side and delivered in order.
  const CsvConverter converter(layout, reading);
  const size_t at_once = ReadingThreads();
  std::deque<PendingBlock> pending;
  int64_t bytes_cut = 0;
  int64_t bytes_delivered = 0;
  int64_t rows = 0;
  const auto deliver_down_to = [&](size_t count) {
    for (; pending.size() > count; pending.pop_front()) {
      std::vector<Column> chunk = pending.front().columns.get();
      rows += chunk.front().rows;
      bytes_delivered += pending.front().bytes;
      // By bytes, since blocks differ in size.
      const double bytes_to_come =
          static_cast<double>(bytes_cut + std::ssize(buffer)) * (1 + file.RemainingRatio()) -
          static_cast<double>(bytes_delivered);
      const double rows_per_byte =
          static_cast<double>(rows) / std::max(1.0, static_cast<double>(bytes_delivered));
      reading.sink(std::move(chunk),
                   static_cast<int64_t>(std::ceil(bytes_to_come * rows_per_byte)));
    }
  };
  std::string last_line;
  while (true) {
    if (!more) buffer += '\n';
    const size_t whole = WholeRecords(buffer, layout.dialect, reading.file);
    std::string block = buffer.substr(0, whole);
    // Blank rows wait in the buffer until a filled one shows that they do not trail the table.
    if (layout.keeps_blank_rows) block.resize(FilledRecords(block, layout.dialect.delimiter));
    buffer.erase(0, more ? block.size() : whole);
    const int64_t bytes = std::ssize(block);
    bytes_cut += bytes;
    const std::string_view filled = Trimmed(block);
    if (!filled.empty()) last_line = filled.substr(filled.find_last_of("\r\n") + 1);
    const int64_t first_line = std::exchange(line, line + CountLineBreaks(block));
    pending.emplace_back(bytes,
                         std::async(std::launch::async, [&, first_line, block = std::move(block)] {
                           return converter.Convert(block, first_line);
                         }));
    const bool endless = std::ssize(buffer) > kMaxRecordBytes || (!more && !buffer.empty());
    deliver_down_to(more && !endless ? at_once : 0);
    if (endless) {
      throw Invalid("{}, line {}: a quote opens here and never closes, or the row passes {} MB. {}",
                    reading.file, line, kMaxRecordBytes >> 20, kQuoteAdvice);
    }
    if (!more) return NoteTotals(last_line, reading);
    if (rows >= reading.most_rows) return;
    more = file.Read(buffer, std::max(kCsvBlock, std::ssize(buffer)));
  }
}

}  // namespace reprise
