#include <arrow/buffer.h>
#include <arrow/csv/chunker.h>
#include <arrow/csv/parser.h>
#include <re2/re2.h>

#include <algorithm>
#include <deque>
#include <future>

#include "core/base/text.h"
#include "core/data/read/arrow_status.h"
#include "core/data/read/cells.h"
#include "core/data/read/csv_layout.h"
#include "core/data/read/input.h"

namespace reprise {
namespace {

constexpr int64_t kCsvBlock = 1 << 20;
constexpr int64_t kMaxRecordBytes = 64 << 20;

// Turns blocks of whole records into columns. Safe to call from several threads.
class CsvConverter {
 public:
  CsvConverter(const CsvLayout& layout, const Reading& reading)
      : layout_(layout), reading_(reading), cells_(reading.data, layout.decimal_comma) {
    for (const Request& request : reading.requests) {
      positions_.push_back(
          static_cast<int>(FindColumn(request.column, layout.names, reading.file)));
    }
  }

  std::vector<Column> Convert(std::string_view block, int64_t first_line) const {
    arrow::csv::ParseOptions options = CsvOptions(layout_.delimiter);
    options.invalid_row_handler = [&](const arrow::csv::InvalidRow& row) {
      return IsBlankRecord(row.text, layout_.delimiter) ? arrow::csv::InvalidRowResult::Skip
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
  template <class Visit>
  void ForEachCell(const arrow::csv::BlockParser& parser, int column, Visit visit) const {
    size_t row = 0;
    Unwrap(
        parser.VisitColumn(column,
                           [&](const uint8_t* data, uint32_t size, bool quoted) {
                             const std::string_view cell(reinterpret_cast<const char*>(data), size);
                             visit(row++, quoted || !cell.starts_with(' ') ? cell : Unquoted(cell));
                             return arrow::Status::OK();
                           }),
        reading_.file);
  }

  // Spreadsheets save an empty row as delimiters alone.
  std::vector<bool> BlankRows(const arrow::csv::BlockParser& parser) const {
    std::vector<bool> blank(parser.num_rows(), true);
    size_t count = blank.size();
    for (int column = 0; column < parser.num_cols() && count > 0; ++column) {
      ForEachCell(parser, column, [&](size_t row, std::string_view cell) {
        if (blank[row] && !IsBlankRecord(cell, ' ')) {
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
      const CsvRecord record = FirstRecord(block, layout_.delimiter);
      if (!IsBlankRecord(record.text, layout_.delimiter)) CheckRecord(record, line);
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
size_t WholeRecords(std::string_view text, char delimiter, const std::string& file) {
  arrow::csv::ParseOptions options = CsvOptions(delimiter);
  options.newlines_in_values = text.find('"') != std::string_view::npos;  // Far faster if not.
  std::shared_ptr<arrow::Buffer> whole;
  std::shared_ptr<arrow::Buffer> partial;
  Unwrap(arrow::csv::MakeChunker(options)->Process(std::make_shared<arrow::Buffer>(text), &whole,
                                                   &partial),
         file);
  return whole->size();
}

// It may be an example after all, so it is kept.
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
  const CsvLayout layout = FindCsvLayout(
      std::string_view(buffer).substr(0, sample > 0 ? sample : buffer.size()), reading);
  if (reading.take_names) return reading.take_names(layout.names);
  int64_t line = 1 + CountLineBreaks(std::string_view(buffer).substr(0, layout.body_offset));
  buffer.erase(0, layout.body_offset);

  // Blocks are converted side by side and delivered in order.
  const CsvConverter converter(layout, reading);
  const size_t at_once = ReadingThreads();
  std::deque<std::future<std::vector<Column>>> pending;
  int64_t rows = 0;
  const auto deliver_down_to = [&](size_t count) {
    for (; pending.size() > count; pending.pop_front()) {
      std::vector<Column> chunk = pending.front().get();
      rows += chunk.front().rows;
      // The blocks in hand have been read from the file, but are not yet among the rows.
      const auto waiting =
          static_cast<double>(pending.size() - 1) * static_cast<double>(chunk.front().rows);
      reading.sink(std::move(chunk),
                   static_cast<int64_t>(waiting + (static_cast<double>(rows) + waiting) *
                                                      file.RemainingRatio()));
    }
  };
  std::string last_line;
  while (true) {
    if (!more) buffer += '\n';
    std::string block = buffer.substr(0, WholeRecords(buffer, layout.delimiter, reading.file));
    buffer.erase(0, block.size());
    const std::string_view filled = Trimmed(block);
    if (!filled.empty()) last_line = filled.substr(filled.find_last_of("\r\n") + 1);
    const int64_t first_line = std::exchange(line, line + CountLineBreaks(block));
    pending.push_back(std::async(std::launch::async, [&, first_line, block = std::move(block)] {
      return converter.Convert(block, first_line);
    }));
    const bool endless = std::ssize(buffer) > kMaxRecordBytes || (!more && !buffer.empty());
    deliver_down_to(more && !endless ? at_once : 0);
    if (endless) {
      throw Invalid("{}, line {}: a quote opens here and never closes, or the row passes {} MB",
                    reading.file, line, kMaxRecordBytes >> 20);
    }
    if (!more) return NoteTotals(last_line, reading);
    if (rows >= reading.most_rows) return;
    more = file.Read(buffer, std::max(kCsvBlock, std::ssize(buffer)));
  }
}

}  // namespace reprise
