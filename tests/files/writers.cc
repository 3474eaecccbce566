#include "tests/files/writers.h"

#include <arrow/io/memory.h>
#include <arrow/json/reader.h>
#include <arrow/table.h>
#include <fmt/format.h>
#include <parquet/arrow/writer.h>
#include <png.h>
#include <turbojpeg.h>

#include "core/data/read/arrow_status.h"

namespace reprise::test {

std::string NpyFile(const std::string& type, const std::string& shape, const std::string& values) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}\n", type, shape);
  return "\x93NUMPY" + std::string{1, 0, static_cast<char>(header.size()), 0} + header + values;
}

std::string ParquetFile(const std::string& json_lines) {
  arrow::MemoryPool* pool = arrow::default_memory_pool();
  const auto text =
      std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(json_lines));
  const auto table = arrow::json::TableReader::Make(pool, text, {}, {}).ValueOrDie()->Read();
  const auto file = arrow::io::BufferOutputStream::Create().ValueOrDie();
  Unwrap(parquet::arrow::WriteTable(*table.ValueOrDie(), pool, file, 20), "the table");
  return file->Finish().ValueOrDie()->ToString();
}

std::string PngFile(int height, int width, const std::string& pixels) {
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = static_cast<uint32_t>(width),
                .height = static_cast<uint32_t>(height),
                .format = PNG_FORMAT_RGB};
  size_t size = 1000 + 2 * pixels.size();
  std::string bytes(size, '\0');
  png_image_write_to_memory(&png, bytes.data(), &size, 0, pixels.data(), 0, nullptr);
  return bytes.substr(0, size);
}

std::string JpegFile(int height, int width, const std::string& pixels) {
  tjhandle jpeg = tj3Init(TJINIT_COMPRESS);
  tj3Set(jpeg, TJPARAM_QUALITY, 100);
  tj3Set(jpeg, TJPARAM_SUBSAMP, TJSAMP_444);
  uint8_t* data = nullptr;
  size_t size = 0;
  tj3Compress8(jpeg, reinterpret_cast<const uint8_t*>(pixels.data()), width, 0, height,
               std::ssize(pixels) == int64_t{height} * width * 4 ? TJPF_CMYK : TJPF_RGB, &data,
               &size);
  std::string bytes(data, data + size);
  tj3Free(data);
  tj3Destroy(jpeg);
  return bytes;
}

}  // namespace reprise::test
