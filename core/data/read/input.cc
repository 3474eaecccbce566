#include "core/data/read/input.h"

#include <absl/strings/ascii.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/util/compression.h>
#include <iconv.h>
#include <utf8_validity.h>

#include <algorithm>
#include <cerrno>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/data/read/arrow_status.h"
#include "core/spec/files.h"

namespace reprise {
namespace {

constexpr int64_t kTextBlock = 1 << 20;
// Real data seldom inflates a hundredfold; gzip's own ceiling is about a thousand.
constexpr int64_t kMaxInflation = 500;
constexpr int64_t kInflationGrace = 64 << 20;

}  // namespace

int64_t CountByte(std::string_view text, char byte) {
  int64_t count = 0;
  for (size_t at = 0; (at = text.find(byte, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

InputFile::InputFile(std::string path) : path_(std::move(path)) {
  CheckReadable(path_);
  stream_ = file_ = Unwrap(arrow::io::ReadableFile::Open(path_), path_);
  size_ = Unwrap(file_->GetSize(), path_);
  if (WithoutGzip(path_) != path_) {
    static const auto kGzip = Unwrap(arrow::util::Codec::Create(arrow::Compression::GZIP), path_);
    stream_ = Unwrap(arrow::io::CompressedInputStream::Make(kGzip.get(), file_), path_);
  }
}

bool InputFile::Read(std::string& out, int64_t bytes) {
  const size_t start = out.size();
  out.resize(start + bytes);
  const int64_t got = Unwrap(stream_->Read(bytes, out.data() + start), path_);
  out.resize(start + got);
  yielded_ += got;
  if (yielded_ > std::max(kInflationGrace, kMaxInflation * Unwrap(file_->Tell(), path_))) {
    throw Error(Code::kResourceExhausted,
                "{} inflates to over {} times its size, which is the limit; unpack it first", path_,
                kMaxInflation);
  }
  return got > 0;
}

int64_t InputFile::MostBytes() const {
  return stream_ == file_ ? size_ : std::max(kInflationGrace, kMaxInflation * size_);
}

std::string InputFile::ReadAll() {
  std::string bytes;
  CheckFitsInMemory(static_cast<double>(size_) * 2, path_);
  bytes.reserve(size_ + kTextBlock);
  while (Read(bytes, kTextBlock)) {
    CheckFitsInMemory(static_cast<double>(bytes.size()) * (1 + RemainingRatio()) * 2, path_);
  }
  return bytes;
}

double InputFile::RemainingRatio() const {
  const int64_t read = std::max<int64_t>(1, Unwrap(file_->Tell(), path_));
  return static_cast<double>(std::max<int64_t>(0, size_ - read)) / static_cast<double>(read);
}

TextFile::TextFile(const std::string& path, std::string encoding)
    : path_(path), encoding_(std::move(encoding)), file_(path), converter_(nullptr, iconv_close) {
  iconv_t converter = iconv_open("utf-8", encoding_.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    throw Invalid("data.encoding: {} is unknown; try utf-8, latin1, cp1252 or utf-16",
                  Quoted(encoding_));
  }
  converter_.reset(converter);
}

bool TextFile::Read(std::string& out, int64_t bytes) {
  const bool more = file_.Read(undecoded_, bytes);
  const size_t start = out.size();
  // Checking UTF-8 is ten times as fast as converting it, so iconv sees only what is left.
  const size_t valid = encoding_ == "utf-8" ? utf8_range::SpanStructurallyValid(undecoded_) : 0;
  out.append(undecoded_, 0, valid);
  char* in = undecoded_.data() + valid;
  size_t in_left = undecoded_.size() - valid;
  int failure = E2BIG;
  while (failure == E2BIG) {
    size_t room = in_left + 16;
    out.resize(out.size() + room);
    char* to = out.data() + out.size() - room;
    failure = iconv(converter_.get(), &in, &in_left, &to, &room) == SIZE_MAX ? errno : 0;
    out.resize(out.size() - room);
  }
  line_ += CountByte(std::string_view(out).substr(start), '\n');
  if (failure == EILSEQ || (in_left > 0 && !more)) {
    throw Invalid(
        "{}, line {}: the byte 0x{:02x} is not {}. Name the file's character set with "
        "data.encoding, such as latin1, cp1252 or utf-16",
        path_, line_, static_cast<uint8_t>(*in), encoding_);
  }
  undecoded_.erase(0, undecoded_.size() - in_left);
  constexpr std::string_view kByteOrderMark = "\ufeff";
  if (std::exchange(at_start_, false) &&
      std::string_view(out).substr(start).starts_with(kByteOrderMark)) {
    out.erase(start, kByteOrderMark.size());
  }
  return more;
}

std::string TextFile::ReadAll() {
  std::string text;
  while (Read(text, kTextBlock)) {
    CheckFitsInMemory(static_cast<double>(text.size()) * (1 + RemainingRatio()) * 2, path_);
  }
  return text;
}

void ForEachLine(const std::string& path, const std::string& encoding, Lines lines,
                 const std::function<void(std::string_view, int64_t)>& visit) {
  TextFile file(path, encoding);
  std::string buffer;
  int64_t number = 0;
  size_t visited_bytes = 0;
  for (bool more = true; more;) {
    // A long line doubles the block, so that searching it again stays linear.
    more = file.Read(buffer, std::max(kTextBlock, std::ssize(buffer)));
    if (!more) buffer += "\n";
    const double whole =
        static_cast<double>(visited_bytes + buffer.size()) * (1 + file.RemainingRatio());
    CheckFitsInMemory((lines == Lines::kKept ? whole : static_cast<double>(buffer.size())) * 4,
                      path);
    std::string_view rest = buffer;
    while (true) {
      const auto end = std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; });
      if (end == rest.end() || (*end == '\r' && end + 1 == rest.end())) break;
      const std::string_view line(rest.begin(), end);
      rest.remove_prefix(line.size() + (*end == '\r' && end[1] == '\n' ? 2 : 1));
      ++number;
      if (!absl::StripAsciiWhitespace(line).empty()) visit(line, number);
    }
    visited_bytes += buffer.size() - rest.size();
    buffer.erase(0, buffer.size() - rest.size());
  }
}

}  // namespace reprise
