#pragma once

// The bytes of small files in each binary format.

#include <string>

namespace reprise::test {

// `type` and `shape` are as the header spells them, such as "|u1" and "(2, 3)".
std::string NpyFile(const std::string& type, const std::string& shape, const std::string& values);

// The same table as these JSON Lines, in groups of 20 rows.
std::string ParquetFile(const std::string& json_lines);

// `pixels` are red, green and blue.
std::string PngFile(int height, int width, const std::string& pixels);
// The same; or with four bytes a pixel, inks.
std::string JpegFile(int height, int width, const std::string& pixels);

}  // namespace reprise::test
