#include "core/data/read/npy.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstring>

#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr size_t kMaxNpyHeaderBytes = 10'000;  // NumPy's own limit.
constexpr size_t kMaxNpyRank = 8;

void ToRowMajor(std::span<char> values, std::span<const int64_t> shape, size_t size) {
  const std::string stored(values.begin(), values.end());
  for (size_t from = 0; from < values.size() / size; ++from) {
    size_t to = 0;
    size_t rest = from;
    for (const int64_t extent : shape) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&values[to * size], &stored[from * size], size);
  }
}

}  // namespace

TensorView ParseNpy(std::string& bytes, const std::string& file) {
  const auto damaged = [&](std::string_view cause) {
    return Invalid("{} is not a whole .npy file: {}", file, cause);
  };
  constexpr size_t kVersionEnd = 8;
  if (bytes.size() < kVersionEnd + 4 || !bytes.starts_with(kNpyMagic)) {
    throw damaged("it does not start as one");
  }
  const size_t length_size = bytes[kNpyMagic.size()] == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, &bytes[kVersionEnd], length_size);
  const size_t start = kVersionEnd + length_size + length;
  if (length > kMaxNpyHeaderBytes || start > bytes.size()) {
    throw damaged("its header is longer than the file, or than 10,000 bytes");
  }
  const std::string header = bytes.substr(start - length, length);

  std::string order;
  std::string kind;
  size_t size = 0;
  std::string extents;
  if (!RE2::PartialMatch(header, R"('shape': *\(([\d, ]*)\))", &extents)) {
    throw damaged("its header has no shape");
  }
  if (!RE2::PartialMatch(header, R"('descr': *'([<>|=])([fiub])([1248])')", &order, &kind, &size) ||
      (kind == "b" && size != 1)) {
    throw Invalid(
        "{} does not hold plain numbers, and objects are never unpickled. Save the array with "
        "astype('float32') or astype('int64'); its header is {}",
        file, Quoted(header));
  }
  TensorView array{
      .name = file,
      .dtype = kind == "b" ? "BOOL" : absl::AsciiStrToUpper(kind) + std::to_string(size * 8)};
  for (const std::string_view extent : absl::StrSplit(extents, ',', absl::SkipWhitespace())) {
    if (!absl::SimpleAtoi(extent, &array.shape.emplace_back()) ||
        array.shape.size() > kMaxNpyRank) {
      throw damaged("its shape is impossible, or has over 8 dimensions");
    }
  }
  const std::span<char> values = std::span(bytes).subspan(start);
  if (ByteSize(array) != values.size()) throw damaged("its bytes do not fit its shape");
  for (size_t i = 0; order == ">" && i < values.size(); i += size) {
    std::ranges::reverse(values.subspan(i, size));
  }
  if (RE2::PartialMatch(header, "'fortran_order': *True")) ToRowMajor(values, array.shape, size);
  array.bytes = {values.data(), values.size()};
  return array;
}

}  // namespace reprise
