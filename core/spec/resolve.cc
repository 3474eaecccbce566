#include "core/spec/resolve.h"

#include <absl/strings/numbers.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/spec/files.h"
#include "core/spec/metric_names.h"
#include "core/spec/resolve_parts.h"
#include "core/spec/rules.h"

namespace reprise {

void CheckData(const v1::DataSpec& data) {
  if (data.train().empty() != data.has_generator()) {
    throw KeyError("data", "needs either `train` files or a `generator`");
  }
  if (data.has_generator() && !(data.validation().empty() && data.test().empty())) {
    throw KeyError("data.generator", "makes every split, so it takes no files beside it");
  }
  if (data.validation_fraction() + data.test_fraction() >= 1) {
    throw KeyError("data.validation_fraction", "with test_fraction, leaves nothing to train on");
  }
  if (data.generator().parity().test_length() <= data.generator().parity().max_length()) {
    throw KeyError("data.generator.parity.test_length", "must be above max_length");
  }
  if (data.has_delimiter() && data.delimiter().size() != 1) {
    throw KeyError("data.delimiter", R"(must be one ASCII character; write a tab as "\t")");
  }
  if (data.has_decimal() && data.decimal() != "." && data.decimal() != ",") {
    throw KeyError("data.decimal", R"(must be "." or ",")");
  }
  if (data.format() == v1::DataSpec::FORMAT_LINES && !data.has_pattern()) {
    throw KeyError("data.format", "`lines` needs a `pattern` with a named group for each column");
  }
}

namespace {

void CheckHeadFiles(v1::JobSpec& spec) {
  const v1::DataSpec& data = spec.data();
  ForEach<v1::Head>(spec, "", [&](const v1::Head& head, const std::string& key) {
    if (!head.has_file()) return;
    if (head.file() > data.train_size()) {
      throw KeyError(Subkey(key, "file"), "data.train has only {} files", data.train_size());
    }
    for (const int count : {data.validation_size(), data.test_size()}) {
      if (count != 0 && count != data.train_size()) {
        throw KeyError(Subkey(key, "file"), "needs as many files in each split as in data.train");
      }
    }
  });
}

void CheckDecisions(v1::JobSpec& spec) {
  const v1::TrainSpec& train = spec.train();
  const std::vector<std::string> names = MetricNames("val", spec.model());
  if (std::ranges::find(names, train.monitor()) == names.end()) {
    throw KeyError("train.monitor", "{} is not one of this model's validation metrics: {}",
                   Quoted(train.monitor()), fmt::join(names, ", "));
  }
  if (spec.data().validation_fraction() > 0 || !spec.data().validation().empty()) return;
  const auto refuse = [](const std::string& key) {
    throw KeyError(key, "needs validation data, but data.validation_fraction is 0");
  };
  if (train.has_early_stopping()) refuse("train.early_stopping");
  if (train.has_goal()) refuse("train.goal");
  ForEach<v1::Schedule>(spec, "", [&](const v1::Schedule& policy, const std::string& key) {
    if (policy.has_plateau() || policy.noam().has_patience()) refuse(key);
  });
}

void ResolveRunningText(v1::JobSpec& spec) {
  v1::TrainSpec& train = *spec.mutable_train();
  if (!IsRunningText(spec.data())) {
    if (train.carry_state()) throw KeyError("train.carry_state", "needs `data.format: text`");
    if (train.has_samples()) throw KeyError("train.samples", "needs `data.format: text`");
    return;
  }
  if (spec.model().inputs_size() != 1 || spec.model().heads_size() != 1 ||
      !spec.model().inputs(0).has_text() ||
      spec.model().heads(0).task() != v1::Head::TASK_CLASSIFICATION) {
    throw KeyError("model", "running text needs one `text` input and one `classification` head");
  }
  if (train.carry_state() && spec.model().has_exported()) {
    throw KeyError("train.carry_state", "an exported model has no state that can be carried");
  }
  const v1::TextInput& text = spec.model().inputs(0).text();
  if (text.has_unit() && text.unit() != v1::TextInput::UNIT_CHARACTERS) {
    throw KeyError("model.inputs.0.text.unit", "running text is read as `characters`");
  }
  // The target is the next input, so a layer that looks ahead would only learn to copy it.
  ForEach<v1::Layer>(spec, "", [](const v1::Layer& layer, const std::string& key) {
    if (layer.rnn().bidirectional() || layer.lstm().bidirectional() ||
        layer.gru().bidirectional() || (layer.has_conv() && layer.conv().kernel() > 1) ||
        (layer.has_transformer() && !layer.transformer().causal())) {
      throw KeyError(key, "sees later characters, which a language model must predict{}",
                     layer.has_transformer() ? "; set `causal: true`" : "");
    }
  });
  spec.mutable_model()->mutable_inputs(0)->mutable_text()->set_unit(v1::TextInput::UNIT_CHARACTERS);
  if (train.has_samples() && train.samples().temperatures().empty()) {
    for (const double temperature : {1.0, 0.75, 0.5, 0.25, 0.1, 0.0}) {
      train.mutable_samples()->add_temperatures(temperature);
    }
  }
}

void ResolveResources(v1::JobSpec& spec, int cores) {
  v1::ResourceSpec& resources = *spec.mutable_resources();
  const std::string& device = resources.device();
  uint8_t index = 0;
  if (device != "auto" && device != "cpu" && device != "cuda" &&
      !(device.starts_with("cuda:") && absl::SimpleAtoi(device.substr(5), &index))) {
    throw KeyError("resources.device", "{} is not auto, cpu, cuda or cuda:N", Quoted(device));
  }
  if (resources.has_threads()) return;
  bool heavy = spec.model().has_exported();
  ForEach<v1::Layer>(spec, "", [&](const v1::Layer& layer, const std::string&) {
    heavy |= layer.has_conv() || layer.has_rnn() || layer.has_lstm() || layer.has_gru() ||
             layer.has_tree_lstm() || layer.has_transformer();
  });
  resources.set_threads(heavy ? std::clamp(cores, 1, 4) : 1);
}

}  // namespace

v1::JobSpec Resolve(v1::JobSpec spec, int cores) {
  for (v1::Input& input : *spec.mutable_model()->mutable_inputs()) {
    if (input.kind_case() == v1::Input::KIND_NOT_SET) input.mutable_number();
  }
  CheckRules(spec);
  if (spec.name().empty()) spec.set_name("run");
  CheckData(spec.data());
  CheckHeadFiles(spec);
  ResolveModel(*spec.mutable_model());
  ResolveOptimizer(*spec.mutable_optimizer(), spec.train());
  CheckLayerPatterns(spec);
  CheckDecisions(spec);
  ResolveRunningText(spec);
  ResolveResources(spec, cores);
  FillDefaults(spec);
  return spec;
}

v1::JobSpec ResolveForFiles(v1::JobSpec spec, v1::DataSpec data) {
  data.clear_generator();
  data.clear_validation();
  *data.mutable_train() = data.test();
  CheckRules(data);
  CheckData(data);
  data.clear_train();
  data.set_validation_fraction(0);
  // A file's position means something only among as many as the run had.
  const bool as_many = data.test_size() == spec.data().train_size();
  *spec.mutable_data() = std::move(data);
  for (v1::Head& head : *spec.mutable_model()->mutable_heads()) {
    if (!as_many) head.clear_file();
  }
  spec.mutable_model()->clear_transfer();
  ForEach<v1::Embedding>(spec, "",
                         [](v1::Embedding& layer, const std::string&) { layer.clear_vectors(); });
  return spec;
}

int64_t TotalSteps(const v1::TrainSpec& train, int64_t steps_per_epoch) {
  return train.has_steps() ? train.steps() : train.epochs() * steps_per_epoch;
}

}  // namespace reprise
