#include <algorithm>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/data/read/input.h"
#include "core/data/read/readers.h"
#include "core/spec/files.h"

namespace reprise {
namespace {

struct IdxArray {
  std::vector<int64_t> shape;
  std::vector<uint8_t> values;
};

IdxArray ReadIdxArray(const std::string& path, int rank) {
  InputFile file(path);
  std::string bytes;
  const int header_size = 4 + 4 * rank;
  file.Read(bytes, header_size);
  constexpr char kUnsignedBytes = 8;
  if (std::ssize(bytes) != header_size ||
      !bytes.starts_with(std::string{0, 0, kUnsignedBytes, static_cast<char>(rank)})) {
    throw Invalid("{} is not an IDX file of {}", path, rank == 1 ? "labels" : "8-bit images");
  }
  IdxArray array;
  double size = 1;
  for (int i = 4; i < header_size; ++i) {
    if (i % 4 == 0) array.shape.push_back(0);
    array.shape.back() = array.shape.back() * 256 + static_cast<uint8_t>(bytes[i]);
    if (i % 4 == 3) size *= static_cast<double>(array.shape.back());
  }
  CheckFitsInMemory(size, path);
  const auto expected = static_cast<size_t>(size);
  // Untouched room costs nothing, and lets the held-out files follow without a second copy.
  array.values.reserve(std::min<size_t>(expected, file.MostBytes()) / 2 * 3);
  for (bytes.clear(); array.values.size() <= expected && file.Read(bytes, 1 << 18); bytes.clear()) {
    array.values.insert(array.values.end(), bytes.begin(), bytes.end());
  }
  if (array.values.size() != expected || expected == 0) {
    throw Invalid("{} does not hold the {} values that its header promises", path, expected);
  }
  return array;
}

}  // namespace

void ReadIdx(const Reading& reading) {
  IdxArray images = ReadIdxArray(reading.file, 3);
  const std::string labels_file = IdxLabelsFile(reading.file);
  const IdxArray labels = ReadIdxArray(labels_file, 1);
  const int64_t rows = images.shape[0];
  if (labels.shape[0] != rows) {
    throw Invalid("{} has {} images, but {} has {} labels", reading.file, rows, labels_file,
                  labels.shape[0]);
  }
  std::map<std::string, Column> columns;
  columns["image"] = {.rows = rows,
                      .shape = {images.shape[1], images.shape[2], 1},
                      .pixels = std::move(images.values)};
  columns["label"] = {
      .rows = rows, .shape = {1}, .numbers = {labels.values.begin(), labels.values.end()}};
  Deliver(std::move(columns), reading);
}

}  // namespace reprise
