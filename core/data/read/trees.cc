#include <algorithm>

#include "core/base/error.h"
#include "core/data/read/cells.h"
#include "core/data/read/input.h"
#include "core/data/read/readers.h"

namespace reprise {
namespace {

constexpr size_t kMaxTreeDepth = 2000;

// Parses `(label token)` and `(label tree tree)`, adding nodes as their brackets close. Only ASCII
// blanks separate: tokens may hold U+00A0.
class TreeParser {
 public:
  explicit TreeParser(const Reading& reading) : reading_(reading), cells_(reading.data, false) {}

  void AddRow(std::string_view line, int64_t number) {
    line_ = rest_ = line;
    number_ = number;
    int32_t nodes = 0;
    do {
      if (Take('(')) {
        Open();
      } else if (!open_.empty() && Take(')')) {
        Close(nodes++);
      } else {
        Fail(rest_.empty() ? "a bracket is never closed" : "expected a bracket");
      }
    } while (!open_.empty());
    SkipBlanks();
    if (!rest_.empty()) Fail("text follows the tree; give each tree its own line");
    tree_.EndList();
    label_.EndList();
  }

  void Finish() {
    label_.children = tree_.children;
    std::map<std::string, Column> columns;
    columns["tree"] = std::move(tree_);
    columns["label"] = std::move(label_);
    Deliver(std::move(columns), reading_);
  }

 private:
  struct Node {
    std::string_view label;
    std::string_view token;
    Children children;
  };

  [[noreturn]] void Fail(std::string_view cause) const {
    throw Invalid("{}, line {}, byte {}: {}", reading_.file, number_,
                  line_.size() - rest_.size() + 1, cause);
  }

  void SkipBlanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size())); }

  bool Take(char bracket) {
    SkipBlanks();
    if (!rest_.starts_with(bracket)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view TakeWord() {
    SkipBlanks();
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t()"));
    rest_.remove_prefix(word.size());
    return word;
  }

  void Open() {
    if (open_.size() == kMaxTreeDepth)
      Fail(fmt::format("a tree is at most {} deep", kMaxTreeDepth));
    if (!open_.empty() && (!open_.back().token.empty() || open_.back().children.right >= 0)) {
      Fail("a node holds one token or two trees; binarise the trees first");
    }
    const std::string_view label = TakeWord();
    if (label.empty()) Fail("a node starts with its label");
    open_.push_back({label, TakeWord(), {}});
  }

  void Close(int32_t position) {
    const Node node = open_.back();
    open_.pop_back();
    if (node.token.empty() && node.children.right < 0) {
      Fail("a node holds one token or two trees; binarise the trees first");
    }
    tree_.codes.push_back(node.token.empty() ? kMissing : tree_.dictionary.Add(node.token));
    tree_.children.push_back(node.children);
    label_.codes.push_back(cells_.Word(node.label, label_.dictionary));
    if (open_.empty()) return;
    Children& siblings = open_.back().children;
    (siblings.left < 0 ? siblings.left : siblings.right) = position;
  }

  const Reading& reading_;
  CellReader cells_;
  Column tree_ = ListColumn();
  Column label_ = ListColumn();
  std::vector<Node> open_;
  std::string_view line_;
  std::string_view rest_;
  int64_t number_ = 0;
};

}  // namespace

void ReadTrees(const Reading& reading) {
  TreeParser parser(reading);
  ForEachLine(reading.file, reading.data.encoding(), Lines::kKept,
              [&](std::string_view line, int64_t number) { parser.AddRow(line, number); });
  parser.Finish();
}

}  // namespace reprise
