#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace reprise {

// Rows of pixels, each with its channels side by side.
struct Image {
  int64_t height = 0;
  int64_t width = 0;
  int64_t channels = 0;
  std::vector<uint8_t> pixels;
};

// Reads a JPEG or PNG file, whatever its name, as 1 channel or as 3. What is transparent becomes
// white. Throws kInvalidArgument, naming the file.
Image DecodeImage(const std::string& file, int64_t channels);

// Bilinear, over every pixel that a new one covers, as Pillow's BILINEAR is.
Image Resized(Image image, int64_t height, int64_t width);

}  // namespace reprise
