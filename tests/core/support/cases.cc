#include "tests/core/support/cases.h"

#include <absl/strings/str_replace.h>

#include "core/base/random.h"
#include "core/snapshot/safetensors.h"
#include "core/spec/load.h"
#include "core/spec/resolve.h"
#include "tests/files/writers.h"

namespace reprise::test {
namespace {

constexpr int kRows = 45;

std::string Letters(Random& random, std::string_view alphabet, int64_t count) {
  std::string text;
  while (std::ssize(text) < count) text += alphabet[random.Below(std::ssize(alphabet))];
  return text;
}

std::string Tree(Random& random, int64_t leaves) {
  const int64_t label = random.Below(3);
  if (leaves == 1) return fmt::format("({} {})", label, Letters(random, "abcdef", 1));
  const int64_t left = 1 + random.Below(leaves - 1);
  const std::string first = Tree(random, left);
  return fmt::format("({} {} {})", label, first, Tree(random, leaves - left));
}

std::map<std::string, DataCase> WriteDataCases() {
  static const Scratch kScratch;
  Random random(0, "cases");
  std::string table = "x,y,colour,dna,words,id,class,value\n";
  std::string steps;
  std::string trees;
  std::string lines;
  for (int row = 0; row < kRows; ++row) {
    const double x = random.Normal();
    table += fmt::format("{},{},{},", x, row % 7 == 0 ? "NA" : fmt::to_string(row), "rgb"[row % 3]);
    table += Letters(random, "ACGTN", 9 + row % 8) + ",";
    table += Letters(random, "ab  ", 30) + fmt::format(",{},{},", row * 5 % 31, x > 0);
    table += row % 4 == 0 ? "\n" : fmt::format("{}\n", 3 * x + 1);
    steps += fmt::format(R"({{"x": [[{},1],[2,{}]{}], "y": [null,"{}"{}]}})", x, row,
                         row % 2 == 0 ? "" : ",[0,0]", x > 0, row % 2 == 0 ? "" : R"(,"true")") +
             "\n";
    trees += Tree(random, 1 + row % 7) + "\n";
    lines += fmt::format("{}: {}\n", row % 2, Letters(random, "abc ", 20));
  }
  const std::string sums = kScratch.Write(
      "sums.txt",
      absl::StrReplaceAll(
          trees, {{"a", "0"}, {"b", "1"}, {"c", "2"}, {"d", "3"}, {"e", "4"}, {"f", "5"}}));
  const std::string csv = kScratch.Write("table.csv", table);
  kScratch.Write("labels-idx1", IdxFile({kRows}, Letters(random, "\1\2\3", kRows)));
  const std::string images = kScratch.Write(
      "images-idx3", IdxFile({kRows, 9, 11}, Letters(random, "\1az\xf0", int64_t{kRows} * 99)));
  std::string dated;
  for (int row = 0; row < kRows; ++row) {
    dated += fmt::format(R"({{"when": "2024-0{}-1{} 0{}:30:00", "x": {}, "label": {}}})",
                         1 + row % 9, row % 7, row % 5, random.Normal(), row % 2) +
             "\n";
    const auto write = row % 3 == 0 ? JpegFile : PngFile;
    kScratch.Write(fmt::format("photos/{}/{}.png", row % 2, row),
                   write(4 + row % 3, 5, Letters(random, "\1az\xf0", int64_t{15} * (4 + row % 3))));
  }
  const std::string classes_by_row = Letters(random, "\1\2", kRows);
  const std::string bytes = Letters(random, "\1\2\3\4", int64_t{kRows} * 6);
  kScratch.Write("arrays/x.npy", NpyFile("|i1", fmt::format("({}, 3, 2)", kRows), bytes));
  kScratch.Write("arrays/label.npy", NpyFile("|u1", fmt::format("({},)", kRows), classes_by_row));
  const std::string tensors = kScratch.Write(
      "table.safetensors",
      WriteSafetensors(std::vector<TensorView>{{"x", "U8", {kRows, 6}, bytes},
                                               {"label", "U8", {kRows}, classes_by_row}}));

  const auto spec = [](const std::string& data, const std::string& inputs,
                       const std::string& heads) {
    return fmt::format(
        "data: {{{}, validation_fraction: 0.2}}\nmodel: {{inputs: [{}], heads: [{}]}}\n"
        "train: {{epochs: 3, batch_size: 7}}\nresources: {{threads: 1}}",
        data, inputs, heads);
  };
  const std::string classes = "{target: class, task: classification}";
  const std::string labels = "{target: label, task: classification}";
  const std::string recurrent = "[{lstm: 5}, dropout, {global_pool: last}]";
  return {
      {"table",
       {spec("train: " + csv, "{columns: [x, y]}, {columns: colour, category: {}}",
             classes + ", {target: value, task: regression, weight: 0.5}"),
        "[{dense: 6}, dropout]"}},
      {"dna",
       {spec("train: " + csv, "{columns: dna, alphabet: {length: 16, padding: left}}", classes),
        "[{conv: 4}, flatten]"}},
      {"ragged", {spec("train: " + csv, "{columns: dna, alphabet: {}}", classes), recurrent}},
      {"words", {spec("train: " + csv, "{columns: words, text: {}}", classes), recurrent}},
      {"ids", {spec("train: " + csv, "{columns: id, ids: {}}", classes), "[{bag: 4}]"}},
      {"steps",
       {spec("train: " + kScratch.Write("steps.jsonl", steps), "{columns: x}",
             "{target: y, task: classification}"),
        "[{gru: 4}]"}},
      {"images",
       {spec("train: " + images, "{columns: image, image: {flip: true, shift: 1}}", labels),
        "[{conv: 3}, relu, max_pool, flatten]"}},
      {"photos",
       {spec("train: " + (kScratch.path() / "photos").string(),
             "{columns: image, image: {height: 4, width: 6}}", labels),
        "[{conv: 3}, flatten]"}},
      {"dates",
       {spec("train: " + kScratch.Write("dated.parquet", ParquetFile(dated)),
             "{columns: when, date: {}}, {columns: x, number: {bins: 4}}", labels),
        "[{dense: 4}]"}},
      {"npy",
       {spec("train: " + (kScratch.path() / "arrays").string(), "{columns: x}", labels),
        recurrent}},
      {"safetensors", {spec("train: " + tensors, "{columns: x, ids: {}}", labels), recurrent}},
      {"trees",
       {spec("format: trees, train: " + kScratch.Write("trees.txt", trees),
             "{columns: tree, text: {}}", labels),
        "[{embedding: {size: 5, sparse: true}}, {tree_lstm: 4}, dropout]"}},
      {"tree_numbers",
       {spec("format: trees, train: " + sums, "{columns: tree, number: {bins: 3}}", labels),
        "[{tree_lstm: 4}]"}},
      {"tree_ids",
       {spec("format: trees, train: " + sums, "{columns: tree, ids: {}}", labels),
        "[{tree_lstm: 4}]"}},
      {"lines",
       {spec("pattern: '(?P<label>.):(?P<text>.*)', train: " + kScratch.Write("lines.txt", lines),
             "{columns: text, text: {ngrams: 2, buckets: 50}}", labels),
        "[{bag: 4}]"}},
      {"text",
       {spec("format: text, window: 6, train: " +
                 kScratch.Write("text.txt", Letters(random, "abc\n", 300)),
             "{columns: text, text: {}}",
             "{target: next, task: classification, metrics: perplexity}"),
        "[{embedding: 3}, {lstm: {units: 4, layers: 2}}, {gru: 3}]"}},
      {"spirals",
       {spec("generator: {spirals: 30}", "{columns: [x, y]}",
             "{target: arm, task: classification}"),
        "[{dense: 8}, relu, dropout]"}},
      {"reber",
       {spec("generator: {reber: 20}", "{columns: symbols, text: {}}",
             "{target: next, task: binary, loss: squares}"),
        "[one_hot, {lstm: 4}]"}},
      {"parity",
       {spec("generator: {parity: 20}", "{columns: bits}", "{target: parity, task: binary}"),
        "[{rnn: 4}]"}},
  };
}

}  // namespace

const std::map<std::string, LayerCase>& LayerCases() {
  static const std::map<std::string, LayerCase> kCases{
      {"dense", {"table", "[{dense: 5}, tanh, {dense: {units: 3, bias: false}}, sigmoid]"}},
      {"conv",
       {"ragged",
        "[{conv: {filters: 9, stride: 2}}, relu, {conv: {filters: 17, kernel: 4}}, global_pool]"}},
      {"max_pool",
       {"ragged",
        "[{embedding: 3}, {max_pool: 10}, {conv: {filters: 2, padding: valid}}, global_pool]"}},
      {"avg_pool", {"images", "[{conv: 2}, avg_pool, flatten]"}},
      {"global_pool", {"ragged", "[{embedding: 3}, {global_pool: max}]"}},
      {"flatten", {"images", "[{conv: {filters: 3, padding: valid}}, flatten]"}},
      {"batch_norm", {"ragged", "[{embedding: 3}, batch_norm, tanh, global_pool]"}},
      {"layer_norm", {"ragged", "[{embedding: 3}, layer_norm, global_pool]"}},
      {"dropout", {"table", "[{dense: 9}, {dropout: 0.3}]"}},
      {"relu", {"ragged", "[{embedding: 3}, relu, global_pool]"}},
      {"tanh", {"ragged", "[{embedding: 3}, tanh, global_pool]"}},
      {"sigmoid", {"ragged", "[{embedding: 3}, sigmoid, global_pool]"}},
      {"gelu", {"table", "[{dense: 4}, gelu]"}},
      {"silu", {"table", "[{dense: 4}, silu]"}},
      {"mish", {"table", "[{dense: 4}, mish]"}},
      {"embedding", {"words", "[{embedding: {size: 3, sparse: true}}, global_pool]"}},
      {"bag", {"words", "[{bag: {size: 3, sparse: false}}]"}},
      {"one_hot", {"ragged", "[one_hot, {gru: 3}, global_pool]"}},
      {"rnn", {"ragged", "[{embedding: 3}, {rnn: {units: 4, layers: 2}}, {global_pool: last}]"}},
      {"lstm",
       {"words", "[{embedding: 3}, {lstm: {units: 4, bidirectional: true}}, {global_pool: last}]"}},
      {"gru",
       {"ragged",
        "[{gru: {units: 4, layers: 2, bidirectional: true, dropout: 0.2}}, global_pool]"}},
      {"tree_lstm", {"trees", "[{embedding: 3}, {tree_lstm: 4}]"}},
      {"residual",
       {"ragged",
        "[{embedding: 3}, {residual: {layers: [{conv: 5}], shortcut: {dense: 5}}}, global_pool]"}},
      {"transformer",
       {"ragged", "[{embedding: 4}, {transformer: {heads: 2, hidden: 6}}, global_pool]"}},
      {"positions", {"ragged", "[{embedding: 5}, positions, tanh, global_pool]"}},
  };
  return kCases;
}

const std::map<std::string, std::string>& PolicyCases() {
  static const std::map<std::string, std::string> kCases{
      {"fixed", "{}"},
      {"step", "{stepsize: 4, gamma: 0.5}"},
      {"exp", "0.9"},
      {"inv", "{gamma: 0.1, power: 0.75}"},
      {"poly", "{max_iter: 12, power: 2}"},
      {"alter", "{active_period: 2, inactive_period: 3}"},
      {"gate", "{num_iter: 5, multiplier_2: 0.1}"},
      {"slope", "{num_iter_1: 3, num_iter_2: 9, multiplier_2: 2}"},
      {"linear_warmup", "6"},
      {"constant_warmup", "{num_iter: 6}"},
      {"piece_warmup", "{n1: 3, n2: 8, m1: 0.1, m2: 0.5}"},
      {"hill", "{num_iter: 4, gamma: 0.2, power: 1, end_multiplier: 0.4}"},
      {"cyclical", "{max_lr: 2, stepsize: 3, decay: 0.5}"},
      {"cosine", "{period: 3, t_mult: 2, lr_shrink: 0.5}"},
      {"composite",
       "[{steps: 4, policy: {linear_warmup: 4}}, {policy: {plateau: {patience: 1}}, restart: "
       "true}]"},
      {"noam", "{d_model: 4, warmup: 3, patience: 1}"},
      {"plateau", "{patience: 2, factor: 0.5}"},
  };
  return kCases;
}

const std::map<std::string, DataCase>& DataCases() {
  static const std::map<std::string, DataCase> kCases = WriteDataCases();
  return kCases;
}

v1::JobSpec CaseSpec(const std::string& data, const std::string& layers,
                     std::vector<std::string> overrides) {
  const DataCase& found = DataCases().at(data);
  overrides.insert(overrides.begin(),
                   "model.inputs.0.layers=" + (layers.empty() ? found.layers : layers));
  return Resolve(ParseSpec(found.spec, overrides), 2);
}

std::string IdxFile(const std::vector<int>& shape, const std::string& values) {
  std::string bytes{0, 0, 8, static_cast<char>(shape.size())};
  for (const int size : shape) {
    for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(size >> shift);
  }
  return bytes + values;
}

}  // namespace reprise::test
