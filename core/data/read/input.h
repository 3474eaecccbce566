#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace arrow::io {
class InputStream;
class ReadableFile;
}  // namespace arrow::io

namespace reprise {

// Far faster than std::count for a byte as rare as a line break.
int64_t CountByte(std::string_view text, char byte);

// A file's bytes, inflated if its name ends in .gz.
class InputFile {
 public:
  explicit InputFile(std::string path);

  // Appends up to this many bytes. False at the end of the file.
  bool Read(std::string& out, int64_t bytes);
  // Throws kResourceExhausted where they, and as many again, would not fit in memory.
  std::string ReadAll();
  // The bytes still to come for each byte read so far: an estimate.
  double RemainingRatio() const;
  // The most that the whole file can yield, whatever its header claims.
  int64_t MostBytes() const;

 private:
  std::string path_;
  std::shared_ptr<arrow::io::ReadableFile> file_;
  std::shared_ptr<arrow::io::InputStream> stream_;
  int64_t size_ = 0;
  int64_t yielded_ = 0;
};

// A text file, as UTF-8 with no byte-order mark.
class TextFile {
 public:
  TextFile(const std::string& path, std::string encoding);

  // Appends about this many bytes, in whole characters. False at the end of the file.
  bool Read(std::string& out, int64_t bytes);
  std::string ReadAll();
  double RemainingRatio() const { return file_.RemainingRatio(); }

 private:
  std::string path_;
  std::string encoding_;
  InputFile file_;
  std::unique_ptr<void, int (*)(void*)> converter_;
  std::string undecoded_;
  int64_t line_ = 1;
  bool at_start_ = true;
};

// Whether a reader holds on to what its lines say.
enum class Lines : std::uint8_t { kKept, kPassedThrough };

// Calls `visit` with each line that is not blank, without its line break, and its number from 1.
// Throws kResourceExhausted, from the first block on, where lines to be kept would not fit.
void ForEachLine(const std::string& path, const std::string& encoding, Lines lines,
                 const std::function<void(std::string_view line, int64_t number)>& visit);

}  // namespace reprise
