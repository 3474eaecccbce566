#include <absl/cleanup/cleanup.h>
#include <png.h>
#include <turbojpeg.h>

#include <memory>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/data/images/image.h"

namespace reprise {
namespace {

constexpr uintmax_t kMaxImageFileBytes = 256 << 20;
constexpr int64_t kMaxImagePixels = 100'000'000;
// Each scan of a progressive JPEG passes over the whole image, and costs the file a few bytes.
constexpr int kMaxJpegScans = 500;

Image WhiteImage(int64_t height, int64_t width, int64_t channels, const std::string& file) {
  if (height < 1 || width < 1 || height * width > kMaxImagePixels) {
    throw Invalid("{} is {} × {}; an image has from 1 to {} pixels", file, height, width,
                  kMaxImagePixels);
  }
  return {height, width, channels, std::vector<uint8_t>(height * width * channels, UINT8_MAX)};
}

Image DecodePng(const std::string& bytes, const std::string& file, int64_t channels) {
  png_image png{.version = PNG_IMAGE_VERSION};
  const absl::Cleanup release = [&] { png_image_free(&png); };
  const auto check = [&](int done) {
    if (done == 0) throw Invalid("cannot read {}: {}", file, png.message);
  };
  check(png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()));
  png.format = channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB;
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // Or 16 bits would be taken for linear light.
  Image image = WhiteImage(png.height, png.width, channels, file);
  check(png_image_finish_read(&png, nullptr, image.pixels.data(), 0, nullptr));
  return image;
}

Image DecodeJpeg(const std::string& bytes, const std::string& file, int64_t channels) {
  const std::unique_ptr<void, decltype(&tj3Destroy)> owner(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  void* jpeg = owner.get();
  const auto check = [&](int status) {
    if (status != 0) throw Invalid("cannot read {}: {}", file, tj3GetErrorStr(jpeg));
  };
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  check(tj3Set(jpeg, TJPARAM_SCANLIMIT, kMaxJpegScans));
  check(tj3DecompressHeader(jpeg, data, bytes.size()));
  Image image =
      WhiteImage(tj3Get(jpeg, TJPARAM_JPEGHEIGHT), tj3Get(jpeg, TJPARAM_JPEGWIDTH), channels, file);
  const int space = tj3Get(jpeg, TJPARAM_COLORSPACE);
  if (space != TJCS_CMYK && space != TJCS_YCCK) {
    check(tj3Decompress8(jpeg, data, bytes.size(), image.pixels.data(), 0,
                         channels == 1 ? TJPF_GRAY : TJPF_RGB));
    return image;
  }
  // The library turns no inks into light. Files hold them inverted, as Adobe's programs do.
  std::vector<uint8_t> inks(image.height * image.width * 4);
  check(tj3Decompress8(jpeg, data, bytes.size(), inks.data(), 0, TJPF_CMYK));
  for (int64_t i = 0; i < std::ssize(image.pixels); ++i) {
    const uint8_t* ink = &inks[i / channels * 4];
    const int level =
        channels == 1 ? (299 * ink[0] + 587 * ink[1] + 114 * ink[2]) / 1000 : ink[i % 3];
    image.pixels[i] = static_cast<uint8_t>(level * ink[3] / UINT8_MAX);
  }
  return image;
}

}  // namespace

Image DecodeImage(const std::string& file, int64_t channels) {
  const std::string bytes = ReadWholeFile(file, kMaxImageFileBytes);
  if (bytes.starts_with("\x89PNG")) return DecodePng(bytes, file, channels);
  if (bytes.starts_with("\xff\xd8")) return DecodeJpeg(bytes, file, channels);
  throw Invalid("{} is neither a JPEG nor a PNG file", file);
}

}  // namespace reprise
