#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace reprise {

// The code of an absent word or target, and of padding.
inline constexpr int32_t kMissing = -1;
// The code of a held-out class that no training row has.
inline constexpr int32_t kUnseen = -2;

enum class CellType : uint8_t { kNumber, kText };

// Distinct words, numbered in the order in which they came.
class Dictionary {
 public:
  int32_t Add(std::string_view word);
  // kMissing for a word that was never added.
  int32_t Find(std::string_view word) const;
  const std::vector<std::string>& words() const { return words_; }

 private:
  std::vector<std::string> words_;
  absl::flat_hash_map<std::string, int32_t> codes_;
};

// The children of a tree's node, by their positions in its row. A leaf has none.
struct Children {
  int32_t left = -1;
  int32_t right = -1;
};

// The values of one or more columns of one type, row after row. Readers fill it with what the file
// says, and preprocessing turns it in place into what the model takes.
struct Column {
  int64_t rows = 0;
  // The shape of one value, such as {3} for three columns or {28, 28, 1} for an image. Empty until
  // a value has been seen.
  std::vector<int64_t> shape;
  // For lists and trees, row r owns the values from offsets[r] up to offsets[r + 1]. Otherwise
  // this is empty, and a row is one value.
  std::vector<int64_t> offsets;

  // One of these three holds the values.
  std::vector<float> numbers;  // NaN where missing.
  std::vector<uint8_t> pixels;
  std::vector<int32_t> codes;  // Into `dictionary` as read; token ids or classes once prepared.
  Dictionary dictionary;

  // For trees, one for each value. Children come before their parent, so the root is last.
  std::vector<Children> children;

  bool is_list() const { return !offsets.empty(); }
  int64_t begin(int64_t row) const { return is_list() ? offsets[row] : row; }
  int64_t length(int64_t row) const { return begin(row + 1) - begin(row); }
  // The numbers, pixels or codes in one value.
  int64_t width() const;

  void AddWord(std::string_view word) { codes.push_back(dictionary.Add(word)); }
  // Ends a list's row after the values added so far.
  void EndList();
};

// An empty column of plain values, or of lists of them.
Column ScalarColumn();
Column ListColumn(int64_t width = 1);

}  // namespace reprise
