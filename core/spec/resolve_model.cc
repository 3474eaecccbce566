#include <algorithm>
#include <map>
#include <set>

#include "core/base/text.h"
#include "core/spec/fields.h"
#include "core/spec/metric_names.h"
#include "core/spec/patterns.h"
#include "core/spec/resolve_parts.h"

namespace reprise {
namespace {

bool TakesTokens(const v1::Layer& layer) {
  return layer.has_embedding() || layer.has_bag() || layer.has_one_hot();
}

// Gives an input of tokens the first layer that turns them into numbers.
void AddTokenLayer(v1::Input& input) {
  if (input.has_number() || input.has_date() || input.has_image()) return;
  if (!input.layers().empty() && TakesTokens(input.layers(0))) return;
  google::protobuf::RepeatedPtrField<v1::Layer> layers;
  if (input.has_alphabet()) {
    layers.Add()->mutable_one_hot();
  } else if (input.has_category()) {
    constexpr int kCategorySize = 8;
    layers.Add()->mutable_embedding()->set_size(kCategorySize);
    layers.Add()->mutable_flatten();
  } else {
    layers.Add()->mutable_embedding();
  }
  layers.MergeFrom(input.layers());
  input.mutable_layers()->Swap(&layers);
}

void ResolveInput(v1::Input& input, const std::string& key, bool exported) {
  const bool one_column = input.columns_size() == 1;
  if (!one_column &&
      (input.has_text() || input.has_alphabet() || input.has_image() || input.has_date())) {
    throw KeyError(Subkey(key, "columns"), "`{}` takes one column; give each its own input",
                   KindOf(input));
  }
  if (input.has_alphabet()) {
    const std::string& letters = input.alphabet().letters();
    std::set<int> distinct;
    for (const char letter : letters) {
      if (letter > ' ') distinct.insert(std::toupper(letter));
    }
    if (letters.empty() || distinct.size() != letters.size()) {
      throw KeyError(Subkey(key, "alphabet.letters"), "must be distinct ASCII characters");
    }
    if (input.alphabet().padding() == v1::AlphabetInput::PADDING_LEFT &&
        !input.alphabet().has_length()) {
      throw KeyError(Subkey(key, "alphabet.padding"), "needs a `length` to pad to");
    }
  }
  if (input.image().has_height() != input.image().has_width()) {
    throw KeyError(Subkey(key, "image"), "needs both `height` and `width`, or neither");
  }
  if (input.has_number() && !input.number().has_flag_missing()) {
    input.mutable_number()->set_flag_missing(!exported);
  }
  if (exported) return;
  AddTokenLayer(input);
  if (input.text().ngrams() > 1 && !input.layers(0).has_bag()) {
    throw KeyError(Subkey(key, "text.ngrams"), "n-grams have no order, so they need a `bag` layer");
  }
}

bool Reports(v1::Head::Task task, int metric) {
  switch (metric) {
    case v1::Head::METRIC_ACCURACY:
    case v1::Head::METRIC_EXACT_MATCH:
    case v1::Head::METRIC_NODE_ACCURACY:
    case v1::Head::METRIC_MACRO_F1:
      return task != v1::Head::TASK_REGRESSION;
    case v1::Head::METRIC_PERPLEXITY:
      return task == v1::Head::TASK_CLASSIFICATION;
    default:
      return task == v1::Head::TASK_REGRESSION;
  }
}

void ResolveHead(v1::Head& head, const std::string& key) {
  using Head = v1::Head;
  const bool classes = head.task() == Head::TASK_CLASSIFICATION;
  const bool binary = head.task() == Head::TASK_BINARY;
  const std::string task = TaskWord(head);
  if (classes && head.target_size() > 1) {
    throw KeyError(Subkey(key, "target"), "classes come from one column; give each its own head");
  }

  Head::Loss natural = binary ? Head::LOSS_BINARY_CROSS_ENTROPY : Head::LOSS_SQUARES;
  if (classes) natural = Head::LOSS_CROSS_ENTROPY;
  if (!head.has_loss()) head.set_loss(natural);
  if (head.loss() != natural && head.loss() != Head::LOSS_SQUARES) {
    throw KeyError(Subkey(key, "loss"), "does not suit a {} task", task);
  }

  if (head.metrics().empty()) {
    if (classes) head.add_metrics(Head::METRIC_ACCURACY);
    if (binary) head.add_metrics(Head::METRIC_EXACT_MATCH);
    if (!classes && !binary) head.add_metrics(Head::METRIC_RMSE);
    if (!classes && !binary) head.add_metrics(Head::METRIC_R2);
  }
  std::set<int> seen;
  for (const int metric : head.metrics()) {
    const std::string word = MetricWord(metric);
    if (!seen.insert(metric).second) {
      throw KeyError(Subkey(key, "metrics"), "`{}` is given twice", word);
    }
    if (!Reports(head.task(), metric)) {
      throw KeyError(Subkey(key, "metrics"), "a {} task has no `{}`", task, word);
    }
  }
}

// Names that no two parts share.
class Names {
 public:
  template <class Part>
  void ClaimGiven(v1::ModelSpec& model) {
    ForEach<Part>(model, "model", [&](const Part& part, const std::string& key) {
      if (part.has_name() && (part.name().empty() || !Claim(part.name()))) {
        throw KeyError(key, "the name {} is empty or used twice; give a `name` of its own",
                       Quoted(part.name()));
      }
    });
  }

  bool Claim(const std::string& name) { return taken_.insert(name).second; }

  void NameByKind(auto& part) {
    while (!part.has_name()) {
      const std::string kind = KindOf(part);
      const std::string name = kind + std::to_string(++counts_[kind]);
      if (Claim(name)) part.set_name(name);
    }
  }

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> counts_;
};

void NameInputs(v1::ModelSpec& model) {
  Names names;
  names.ClaimGiven<v1::Input>(model);
  for (v1::Input& input : *model.mutable_inputs()) {
    if (!input.has_name() && input.columns_size() == 1 && names.Claim(input.columns(0))) {
      input.set_name(input.columns(0));
    }
    names.NameByKind(input);
  }
}

}  // namespace

void NameLayersAndHeads(v1::ModelSpec& model) {
  for (v1::Head& head : *model.mutable_heads()) {
    if (!head.has_name() && !head.target().empty()) head.set_name(head.target(0));
  }
  Names names;
  names.ClaimGiven<v1::Head>(model);
  names.ClaimGiven<v1::Layer>(model);
  ForEach<v1::Layer>(model, "model",
                     [&](v1::Layer& layer, const std::string&) { names.NameByKind(layer); });
}

void ResolveModel(v1::ModelSpec& model) {
  constexpr int kMaxLayers = 2000;
  ForEach<v1::Input>(model, "model", [&](v1::Input& input, const std::string& key) {
    ResolveInput(input, key, model.has_exported());
  });
  ForEach<v1::Head>(model, "model", [&](v1::Head& head, const std::string& key) {
    ResolveHead(head, key);
    for (const v1::Input& input : model.inputs()) {
      const auto leak = std::ranges::find_first_of(input.columns(), head.target());
      if (leak != input.columns().end()) {
        throw KeyError(Subkey(key, "target"), "{} is also an input, which gives the answer away",
                       Quoted(*leak));
      }
    }
  });
  int layers = 0;
  ForEach<v1::Layer>(model, "model", [&](v1::Layer& layer, const std::string& key) {
    if (model.has_exported()) throw KeyError(key, "an exported model takes no layers beside it");
    if (++layers > kMaxLayers) throw KeyError(key, "a model has at most {} layers", kMaxLayers);
    if (layer.has_bag() && !layer.bag().has_sparse()) layer.mutable_bag()->set_sparse(true);
    if (layer.has_embedding()) layer.mutable_embedding()->set_sparse(layer.embedding().sparse());
  });
  ForEach<v1::Transfer>(model, "model", [](const v1::Transfer& transfer, const std::string& key) {
    if (!transfer.has_run() && !transfer.has_file()) throw KeyError(key, "needs `run` or `file`");
  });
  NameLayersAndHeads(model);
  NameInputs(model);
}

void CheckLayerPatterns(v1::JobSpec& spec) {
  if (spec.model().has_exported()) return;  // Only its file knows its layers.
  std::vector<std::string> names{kTrunkName};
  const auto collect = [&](const auto& part, const std::string&) { names.push_back(part.name()); };
  ForEach<v1::Input>(spec, "", collect);
  ForEach<v1::Layer>(spec, "", collect);
  ForEach<v1::Head>(spec, "", collect);
  const auto check = [&](const auto& part, const std::string& key) {
    for (const std::string& pattern : part.layers()) {
      // One with a dot may name parameters, which are known only once the model is built.
      if (pattern.find('.') == std::string::npos && !Matches(pattern, names)) {
        throw KeyError(Subkey(key, "layers"), "{} matches no layer{}", Quoted(pattern),
                       Suggestion(pattern, names));
      }
    }
  };
  ForEach<v1::Transfer>(spec, "", check);
  ForEach<v1::Freeze>(spec, "", check);
  ForEach<v1::ParameterGroup>(spec, "", check);
}

}  // namespace reprise
